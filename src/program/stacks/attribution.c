#include "program/stacks/attribution.h"

#include "base/home.h"
#include "base/key_ids.h"
#include "base/ranking.h"
#include "base/text.h"
#include "program/stacks/stack_modules.h"
#include "program/stacks/thresholds.h"

#include <string.h>

typedef struct {
    const char *normalised; /* NULL for a string that is no frame's file */
    const char *short_name;
    const char *package_path;
    FileKind kind;
} FileInfo;

/* Counts how many of the files end in each path tail. */
typedef struct {
    Interner tails;
    IndexVec counts;
} TailCounts;

static uint32_t *tail_count(TailCounts *tails, const char *tail) {
    uint32_t id = intern_text(&tails->tails, tail);
    if (id == tails->counts.count) {
        VEC_PUSH(tails->tails.arena, &tails->counts, 0);
    }
    return &tails->counts.items[id];
}

/* The base name, with as many folders as it takes to tell the file from the others. */
static const char *shortest_unique_tail(TailCounts *tails, const char *path) {
    size_t parts = ends_with(path, "__init__.py") ? 2 : 1;
    while (parts <= LONGEST_PATH_TAIL && *tail_count(tails, path_tail(path, parts)) > 1) {
        parts++;
    }
    return parts > LONGEST_PATH_TAIL ? path : path_tail(path, parts);
}

static void count_tails(TailCounts *tails, const char *path) {
    const char *tail = NULL;
    for (size_t parts = 1; parts <= LONGEST_PATH_TAIL && tail != path; parts++) {
        tail = path_tail(path, parts);
        ++*tail_count(tails, tail);
    }
}

/* The result is indexed by each file's StringId. */
static FileInfo *describe_files(Arena *arena, Arena *scratch, const Symbols *symbols) {
    FileInfo *files = NEW_ARRAY(scratch, FileInfo, interner_count(&symbols->strings));
    TailCounts tails = {.tails = {.arena = scratch}};
    IndexVec seen = {0};
    for (FrameId id = 0; id < interner_count(&symbols->frames); id++) {
        StringId file = frame_of(symbols, id)->file;
        if (!files[file].normalised) {
            files[file].normalised = normalised_path(arena, string_of(symbols, file));
            files[file].kind = file_kind(string_of(symbols, file), files[file].normalised);
            files[file].package_path =
                package_path(string_of(symbols, file), files[file].normalised);
            count_tails(&tails, without_homes(scratch, string_of(symbols, file)));
            VEC_PUSH(scratch, &seen, file);
        }
    }
    for (size_t i = 0; i < seen.count; i++) {
        const char *path = without_homes(scratch, string_of(symbols, seen.items[i]));
        const char *cell = cell_name(scratch, path);
        files[seen.items[i]].short_name =
            cell ? cell : shorten(scratch, shortest_unique_tail(&tails, path), LONGEST_LABEL);
    }
    return files;
}

static LabelId add_label(Attribution *attribution, Arena *scratch, const char *text) {
    return intern_text(&attribution->labels, *text ? shorten(scratch, text, LONGEST_LABEL) : "??");
}

static FrameInfo describe_frame(Attribution *attribution, Arena *scratch, const Frame *frame,
                                const FileInfo *file) {
    const char *function = string_of(&attribution->snapshot->symbols, frame->function);
    FrameInfo info = {.package_path = file->kind == FILE_NATIVE ? "" : file->package_path};
    if (file->kind == FILE_GENERATED) {
        info.role = ROLE_PLUMBING;
        info.is_generated = true;
        info.label = info.brief = add_label(attribution, scratch, "compiled code");
        return info;
    }
    if (file->kind == FILE_NATIVE) {
        NativeName name = native_name(scratch, file->normalised, function);
        info.role = name.role;
        info.label = add_label(attribution, scratch, name.plain);
        info.brief = add_label(attribution, scratch, name.brief);
        return info;
    }
    const char *line = frame->line ? arena_printf(scratch, "%u", frame->line) : "?";
    bool is_users = file->kind == FILE_USER && !is_wrapper(info.package_path, function);
    info.role = is_users ? ROLE_USER : ROLE_PLUMBING;
    info.is_launcher = is_launcher(info.package_path);
    info.is_autotuning = is_autotuning(info.package_path, function);
    info.label =
        intern_text(&attribution->labels, arena_printf(scratch, "%s:%s:%s", file->short_name, line,
                                                       shorten(scratch, function, LONGEST_LABEL)));
    info.brief = info.label;
    return info;
}

static void describe_frames(Arena *arena, Attribution *attribution) {
    const Symbols *symbols = &attribution->snapshot->symbols;
    Arena *scratch = arena_new(arena);
    const FileInfo *files = describe_files(arena, scratch, symbols);
    attribution->frames = NEW_ARRAY(arena, FrameInfo, interner_count(&symbols->frames));
    for (FrameId id = 0; id < interner_count(&symbols->frames); id++) {
        const Frame *frame = frame_of(symbols, id);
        Arena *names = arena_new(scratch);
        attribution->frames[id] = describe_frame(attribution, names, frame, &files[frame->file]);
        arena_free(names);
    }
    arena_free(scratch);
}

/* The positions in a stack, counted from the inside, of the frames that could name it. */
typedef struct {
    uint32_t innermost[ROLE_NOISE + 1]; /* by role */
    uint32_t outer_operator;            /* the one that Python or autograd called */
    uint32_t working_operator;          /* the innermost that does more than allocate */
    uint32_t autotuner;
} KeyFrames;

static KeyFrames find_key_frames(const Attribution *attribution, Stack stack) {
    KeyFrames keys;
    memset(&keys, 0xff, sizeof keys); /* all NO_INDEX */
    bool has_caller = false;
    for (uint32_t i = 0; i < stack.depth && keys.innermost[ROLE_USER] == NO_INDEX; i++) {
        const FrameInfo *frame = &attribution->frames[stack.frames[i]];
        if (keys.innermost[frame->role] == NO_INDEX) {
            keys.innermost[frame->role] = i;
        }
        keys.autotuner = frame->is_autotuning ? i : keys.autotuner;
        has_caller |= is_python_role(frame->role) || frame->role == ROLE_AUTOGRAD_NODE;
        if (frame->role == ROLE_OPERATOR && !has_caller) {
            keys.outer_operator = i;
            if (keys.working_operator == NO_INDEX &&
                !is_allocating_operator(label_text(attribution, frame->brief))) {
                keys.working_operator = i;
            }
        }
    }
    return keys;
}

static uint32_t site_position(const Attribution *attribution, const KeyFrames *keys) {
    /* A Chrome trace gives only the line of each function's `def`, so its operators say more. */
    bool prefers_operator = !attribution->snapshot->tells.calling_lines;
    uint32_t choices[] = {
        prefers_operator ? keys->working_operator : NO_INDEX,
        prefers_operator ? keys->outer_operator : NO_INDEX,
        keys->innermost[ROLE_USER],
        keys->innermost[ROLE_PLUMBING],
        keys->innermost[ROLE_AUTOGRAD_NODE],
        keys->outer_operator,
        keys->innermost[ROLE_NATIVE],
    };
    size_t best = 0;
    while (best + 1 < COUNT_OF(choices) && choices[best] == NO_INDEX) {
        best++;
    }
    return choices[best];
}

/* What the site's line called: an operator, or failing that a function of PyTorch's. */
static uint32_t callee_position(const KeyFrames *keys) {
    return keys->outer_operator != NO_INDEX ? keys->outer_operator : keys->innermost[ROLE_PLUMBING];
}

FrameId innermost_line(const Attribution *attribution, StackId id) {
    Stack stack = stack_of(&attribution->snapshot->symbols, id);
    for (size_t i = 0; i < stack.depth; i++) {
        if (attribution->frames[stack.frames[i]].role == ROLE_USER) {
            return stack.frames[i];
        }
    }
    return 0;
}

const char *stack_callee(const Attribution *attribution, StackId id) {
    const Symbols *symbols = &attribution->snapshot->symbols;
    Stack stack = stack_of(symbols, id);
    KeyFrames keys = find_key_frames(attribution, stack);
    uint32_t callee = callee_position(&keys);
    return callee == NO_INDEX
               ? ""
               : string_of(symbols, frame_of(symbols, stack.frames[callee])->function);
}

Site site_of_frame(const Attribution *attribution, FrameId id) {
    const Symbols *symbols = &attribution->snapshot->symbols;
    const Frame *frame = frame_of(symbols, id);
    return (Site){label_text(attribution, attribution->frames[id].brief),
                  string_of(symbols, frame->file), string_of(symbols, frame->function),
                  frame->line};
}

static SiteInfo describe_site(Arena *arena, const Attribution *attribution, Stack stack,
                              uint32_t position) {
    const FrameInfo *info = &attribution->frames[stack.frames[position]];
    const char *text = label_text(attribution, info->brief);
    SiteInfo site = {.site = {.text = text, .function = text}, .label = info->brief};
    if (*info->package_path) {
        site.package =
            arena_printf(arena, "%.*s", (int)strcspn(info->package_path, "/"), info->package_path);
    }
    if (is_python_role(info->role) && !info->is_generated) {
        site.site = site_of_frame(attribution, stack.frames[position]);
    }
    return site;
}

static void add_bucket(Arena *arena, Attribution *attribution, KeyIds *ids, const char *name) {
    LabelId label = intern_text(&attribution->labels, name);
    key_id(ids, pair_key(NO_INDEX, label));
    VEC_PUSH(arena, &attribution->sites, (SiteInfo){{.text = name}, label});
}

static void find_sites(Arena *arena, Attribution *attribution) {
    const Symbols *symbols = &attribution->snapshot->symbols;
    KeyIds ids = {.arena = arena_new(arena)};
    add_bucket(arena, attribution, &ids, "no stack recorded");
    add_bucket(arena, attribution, &ids, "older than the recording");
    add_bucket(arena, attribution, &ids, "autotuning buffers");
    VEC_LAST(&attribution->sites).site.function = "autotuning buffers";
    attribution->site_of_stack = NEW_ARRAY(arena, SiteId, interner_count(&symbols->stacks));
    for (StackId id = 0; id < interner_count(&symbols->stacks); id++) {
        Stack stack = stack_of(symbols, id);
        KeyFrames keys = find_key_frames(attribution, stack);
        uint32_t position = site_position(attribution, &keys);
        if (position == NO_INDEX || keys.autotuner != NO_INDEX) {
            attribution->site_of_stack[id] = position == NO_INDEX ? SITE_NO_STACK : SITE_AUTOTUNING;
            continue;
        }
        SiteId site = key_id(&ids, attribution->frames[stack.frames[position]].brief);
        if (site == attribution->sites.count) {
            VEC_PUSH(arena, &attribution->sites,
                     describe_site(arena, attribution, stack, position));
        }
        attribution->site_of_stack[id] = site;
    }
    arena_free(ids.arena);
}

Attribution *attribution_new(Arena *arena, const Snapshot *snapshot) {
    Attribution *attribution = NEW(arena, Attribution);
    attribution->snapshot = snapshot;
    attribution->labels.arena = arena;
    attribution->backward_label = intern_text(&attribution->labels, "backward pass");
    attribution->modules = module_tree_new(arena, &snapshot->facts);
    describe_frames(arena, attribution);
    find_sites(arena, attribution);
    attribution->module_of_stack = modules_of_stacks(arena, snapshot);
    return attribution;
}

static bool is_shown(const FrameInfo *frame, FramesMode mode) {
    return (frame->role == ROLE_USER && !frame->is_launcher) || frame->role == ROLE_AUTOGRAD_NODE ||
           (is_python_role(frame->role) && mode == FRAMES_PYTHON);
}

static void folded_path(Arena *arena, const Attribution *attribution, Stack stack, FramesMode mode,
                        IndexVec *path) {
    KeyFrames keys = find_key_frames(attribution, stack);
    uint32_t site = site_position(attribution, &keys);
    uint32_t callee = callee_position(&keys);
    for (uint32_t i = (uint32_t)stack.depth; i-- > 0;) {
        const FrameInfo *frame = &attribution->frames[stack.frames[i]];
        if (!is_shown(frame, mode) && i != site && i != callee) {
            continue;
        }
        if (frame->role == ROLE_AUTOGRAD_NODE && path->count == 0) {
            VEC_PUSH(arena, path, attribution->backward_label);
        }
        /* An autograd node's several C++ frames show once. A Python frame that repeats recursed. */
        if (is_python_role(frame->role) || path->count == 0 || VEC_LAST(path) != frame->brief) {
            VEC_PUSH(arena, path, frame->brief);
        }
    }
}

void stack_path(Arena *arena, const Attribution *attribution, StackId stack, SiteId site,
                FramesMode mode, IndexVec *path) {
    Stack frames = stack_of(&attribution->snapshot->symbols, stack);
    path->count = 0;
    if (mode == FRAMES_ALL) {
        for (size_t i = frames.depth; i-- > 0;) {
            VEC_PUSH(arena, path, attribution->frames[frames.frames[i]].label);
        }
    } else {
        folded_path(arena, attribution, frames, mode, path);
    }
    if (path->count == 0) {
        VEC_PUSH(arena, path, attribution->sites.items[site].label);
    }
}

StackDetails stack_details(const Attribution *attribution, StackId id) {
    Stack stack = stack_of(&attribution->snapshot->symbols, id);
    KeyFrames keys = find_key_frames(attribution, stack);
    uint32_t site = site_position(attribution, &keys);
    StackDetails details = {NO_INDEX, NO_INDEX};
    if (site == NO_INDEX) {
        return details;
    }
    uint32_t callee = callee_position(&keys);
    if (callee != NO_INDEX && callee != site) {
        const FrameInfo *frame = &attribution->frames[stack.frames[callee]];
        bool is_maker = frame->role == ROLE_OPERATOR || frame->is_generated;
        details.operator_name = is_maker ? frame->brief : NO_INDEX;
    }
    bool is_in_package = *attribution->frames[stack.frames[site]].package_path;
    for (size_t i = site + 1; is_in_package && i < stack.depth && details.caller == NO_INDEX; i++) {
        const FrameInfo *frame = &attribution->frames[stack.frames[i]];
        if (frame->role == ROLE_USER && !*frame->package_path) {
            details.caller = frame->label;
        }
    }
    return details;
}

bool stack_runs_through(const Attribution *attribution, StackId id, const char *path,
                        const char *function) {
    const Symbols *symbols = &attribution->snapshot->symbols;
    Stack stack = stack_of(symbols, id);
    for (size_t i = 0; i < stack.depth; i++) {
        const FrameInfo *frame = &attribution->frames[stack.frames[i]];
        const char *name = string_of(symbols, frame_of(symbols, stack.frames[i])->function);
        if (is_python_role(frame->role) && starts_with(frame->package_path, path) &&
            starts_with(name, function)) {
            return true;
        }
    }
    return false;
}
