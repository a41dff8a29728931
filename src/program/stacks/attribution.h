/* Who is responsible for each stack: its site, and the frames worth showing. One attribution serves
 * all the devices of a snapshot. */
#ifndef SNAPVIZ_PROGRAM_STACKS_ATTRIBUTION_H
#define SNAPVIZ_PROGRAM_STACKS_ATTRIBUTION_H

#include "base/key_ids.h"
#include "program/stacks/frame_roles.h"
#include "program/stacks/module_tree.h"
#include "workload/run.h"

typedef uint32_t SiteId;
typedef uint32_t LabelId;

enum { SITE_NO_STACK, SITE_OLDER, SITE_AUTOTUNING };

typedef struct {
    FrameRole role;
    const char *package_path; /* "" outside any package */
    bool is_launcher;
    bool is_autotuning;
    bool is_generated;
    LabelId label; /* "model.py:44:forward", or a C++ function's plain name */
    LabelId brief; /* an operator's or autograd node's name; else the same as `label` */
} FrameInfo;

typedef struct {
    Site site;
    LabelId label;
    const char *package; /* NULL for the user's own code */
} SiteInfo;

typedef struct {
    const Snapshot *snapshot;
    Interner labels;
    FrameInfo *frames;         /* by FrameId */
    SiteId *site_of_stack;     /* by StackId */
    ModuleId *module_of_stack; /* by StackId: the innermost module whose call it is in, or 0 */
    ModuleTree modules;
    VEC(SiteInfo) sites;
    LabelId backward_label;
} Attribution;

typedef enum {
    FRAMES_USER,
    FRAMES_PYTHON,
    FRAMES_ALL,
    FRAMES_MODE_COUNT,
} FramesMode;

Attribution *attribution_new(Arena *arena, const Snapshot *snapshot);

static inline SiteId site_of(const Attribution *attribution, const Request *request) {
    SiteId site = attribution->site_of_stack[request->stack];
    return site == SITE_NO_STACK && request->older ? SITE_OLDER : site;
}

/* The part of the model whose call a stack is in, or NO_FOLD. */
static inline FoldId part_of_stack(const Attribution *attribution, StackId stack) {
    return part_of_module(&attribution->modules, attribution->module_of_stack[stack]);
}

static inline Site site_at(const Attribution *attribution, SiteId site) {
    return attribution->sites.items[site].site;
}

/* A Python frame as a site, though no block may be attributed to it. */
Site site_of_frame(const Attribution *attribution, FrameId frame);

static inline const char *label_text(const Attribution *attribution, LabelId label) {
    return interned_bytes(&attribution->labels, label);
}

/* Sets `path` to the labels that stand for a stack, outermost first. It is never empty: a stack
 * with nothing to show gives the name of `site`. */
void stack_path(Arena *arena, const Attribution *attribution, StackId stack, SiteId site,
                FramesMode mode, IndexVec *path);

/* The innermost frame of the user's, or 0. */
FrameId innermost_line(const Attribution *attribution, StackId id);

/* What the stack's site calls, which helps to recognise that line in another run; or "". */
const char *stack_callee(const Attribution *attribution, StackId stack);

/* Whether a stack has a Python frame whose path in its package and whose function begin so. */
bool stack_runs_through(const Attribution *attribution, StackId id, const char *path,
                        const char *function);

typedef struct {
    LabelId operator_name; /* or "compiled code"; NO_INDEX for none, like the next */
    LabelId caller;        /* of a site in a package: the innermost line outside any */
} StackDetails;

StackDetails stack_details(const Attribution *attribution, StackId stack);

#endif
