/* One function for each kind of change, and what they share. */
#ifndef SNAPVIZ_CHANGES_KINDS_EDITORS_H
#define SNAPVIZ_CHANGES_KINDS_EDITORS_H

#include "changes/kinds/change.h"
#include "program/timeline/repeats.h"
#include "program/timeline/roles.h"

typedef struct {
    Arena *scratch;
    Edit *edit;
    const Program *program;
    const Run *run;
    const uint8_t *categories;
    const Account *account;
    double factor;
    Moment moment; /* that the clues are for */
    ChangeClues clues;
} Editor;

void zero_gradients_first(Editor *editor);
void release_outputs(Editor *editor);
void fuse_optimizer(Editor *editor);
void fix_leaks(Editor *editor);
void keep_no_graph(Editor *editor);
void load_on_cpu(Editor *editor);
void drop_attention_scores(Editor *editor);
void checkpoint_layers(Editor *editor);
void scale_batch(Editor *editor);
void empty_cache_before_capture(Editor *editor);

/* When a block would go if no backward pass were to need it: once the next few are made from it. */
Moment end_of_use(const Editor *editor, uint32_t request, uint32_t end_request, Moment latest);

/* The user's, or 0. */
FrameId innermost_line(const Editor *editor, StackId id);
/* The last that began before a moment, or NULL. */
const Pass *pass_before(const Program *program, Moment moment);
/* Takes away the older activations that are like those which the edit no longer keeps past `end`.
 * `trains` says whether they must be ones that a backward pass frees. */
void edit_older_pass_like(Editor *editor, RequestRange range, Moment end, Answer trains);

/* The first pass of a recording may lack its beginning. */
bool can_be_example(const Program *program, const Pass *pass);

static inline bool is_older_activation(const Editor *editor, uint32_t index) {
    const Request *request = request_at(editor->run, index);
    return editor->categories[index] == CATEGORY_ACTIVATION && request->older &&
           !request->is_amount;
}

/* Its backward pass, if it has one. */
static inline const Visit *last_visit_of(const Program *program, const Pass *pass) {
    return visit_at(program, pass->backward != NO_INDEX ? pass->backward : pass->end_visit - 1);
}

static inline bool runs_through(const Editor *editor, StackId id, const char *path,
                                const char *function) {
    return stack_runs_through(editor->account->attribution, id, path, function);
}

static inline const StackCues *cues_of_stack(const Editor *editor, StackId stack) {
    return &editor->program->cues->of_stack[stack];
}

/* The user's line that called the model, or ran the loss, in a visit. */
static inline FrameId line_of_visit(const Editor *editor, const Visit *visit) {
    return visit->first_request < visit->end_request
               ? cues_of_stack(editor, request_at(editor->run, visit->first_request)->stack)->caller
               : 0;
}

#endif
