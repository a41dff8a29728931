#include "program/stacks/cues.h"

#include "base/text.h"
#include "program/stacks/cue_rules.h"

typedef struct {
    Arena *scratch;
    const Attribution *attribution;
    const Symbols *symbols;
    FrameCues *of_frame;
    bool *file_has_forward; /* by StringId */
    Interner places;
    Interner lines;
    KeyIds threads;
    IndexVec key;
} StackReader;

/* What the frames of a stack have said so far, read from the innermost outwards. */
typedef struct {
    StackCues cues;
    size_t inner_frames; /* how many of them lie within the phase */
    bool has_user_frame;
    bool has_autograd_node;
    bool is_called_back; /* they are a closure, if an optimizer's step comes further out */
    bool calls_forward;
    bool is_in_constructor; /* the last frame of the user's was an __init__ */
} PartialCues;

static bool is_working_phase(Phase phase) {
    return phase >= PHASE_FORWARD;
}

/* The inner phase wins, since closures and hooks are called from within others. But whatever a
 * backward pass calls is part of it. */
static void enter_phase(PartialCues *partial, Phase phase, size_t position) {
    Phase inner = partial->cues.phase;
    if (phase == PHASE_BACKWARD && inner == PHASE_FORWARD && partial->calls_forward) {
        partial->cues.cues |= CUE_RECOMPUTE;
    }
    partial->calls_forward |= phase == PHASE_FORWARD;
    bool takes_over = phase == PHASE_BACKWARD || phase == inner || inner == PHASE_OTHER ||
                      (is_working_phase(phase) && !is_working_phase(inner));
    if (takes_over) {
        partial->cues.phase = phase;
        partial->inner_frames = position + 1;
    }
}

static uint32_t cues_in_context(const StackReader *reader, const PartialCues *partial, FrameId id) {
    uint32_t cues = reader->of_frame[id].cues;
    const FrameInfo *frame = &reader->attribution->frames[id];
    if (!(cues & CUE_CONSTRUCTOR)) {
        return cues;
    }
    bool is_innermost = frame->role == ROLE_USER && !(partial->cues.cues & CUE_CONSTRUCTOR);
    cues |= reader->file_has_forward[frame_of(reader->symbols, id)->file] ? CUE_MODEL_FILE : 0;
    return is_innermost ? cues : 0;
}

static void add_outer_frame(const StackReader *reader, PartialCues *partial, FrameId id,
                            size_t position) {
    FrameCues own = reader->of_frame[id];
    const FrameInfo *frame = &reader->attribution->frames[id];
    partial->cues.frameworks |= own.frameworks;
    /* PyTorch's own optimizers call the user's code only as a closure. */
    partial->is_called_back |=
        own.is_closure || (partial->has_user_frame && (own.cues & CUE_TORCH_OPTIMIZER)) ||
        partial->cues.phase == PHASE_FORWARD || partial->cues.phase == PHASE_BACKWARD;
    if (own.phase == PHASE_OPTIMIZER && partial->is_called_back) {
        return;
    }
    if (own.phase != PHASE_OTHER) {
        enter_phase(partial, own.phase, position);
    }
    /* The frames within a compiled graph may be no calls, but the lines that it was made from. */
    partial->calls_forward &= !(own.cues & CUE_COMPILED);
    uint32_t cues = cues_in_context(reader, partial, id);
    partial->cues.cues |= cues;
    partial->cues.constructor = cues & CUE_CONSTRUCTOR ? id : partial->cues.constructor;
    partial->cues.is_clone |= own.is_clone;
    if (frame->role == ROLE_USER) {
        partial->cues.construction = partial->is_in_constructor ? id : partial->cues.construction;
        partial->is_in_constructor = (own.cues & CUE_CONSTRUCTOR) != 0;
    }
    if (own.phase == PHASE_FORWARD && !own.is_wrapper) {
        partial->cues.forward = id;
        partial->cues.is_sequential = own.is_sequential;
    }
    partial->cues.cues |= frame->is_autotuning ? CUE_WORKSPACE | CUE_COMPILING : 0;
    partial->has_user_frame |= frame->role == ROLE_USER;
    partial->has_autograd_node |= frame->role == ROLE_AUTOGRAD_NODE;
}

/* Stacks with the same frames of these roles share an id. One that has none gets its own. */
static uint32_t id_of_frames(StackReader *reader, Interner *ids, StackId id, size_t from,
                             FrameRole last_role, Phase phase) {
    Stack stack = stack_of(reader->symbols, id);
    reader->key.count = 0;
    VEC_PUSH(reader->scratch, &reader->key, phase);
    for (size_t i = from; i < stack.depth; i++) {
        if (reader->attribution->frames[stack.frames[i]].role <= last_role) {
            VEC_PUSH(reader->scratch, &reader->key, stack.frames[i]);
        }
    }
    if (reader->key.count == 1 && !is_working_phase(phase)) {
        VEC_PUSH(reader->scratch, &reader->key, ~id);
    }
    return intern(ids, reader->key.items, reader->key.count * sizeof(uint32_t));
}

static uint32_t thread_of(StackReader *reader, Stack stack) {
    for (size_t i = stack.depth; i-- > 0;) {
        if (is_python_role(reader->attribution->frames[stack.frames[i]].role)) {
            const Frame *frame = frame_of(reader->symbols, stack.frames[i]);
            return key_id(&reader->threads, pair_key(frame->file, frame->function)) + 1;
        }
    }
    return 0;
}

static StackCues read_stack(StackReader *reader, StackId id) {
    Stack stack = stack_of(reader->symbols, id);
    PartialCues partial = {0};
    for (size_t i = 0; i < stack.depth; i++) {
        add_outer_frame(reader, &partial, stack.frames[i], i);
    }
    StackCues cues = partial.cues;
    cues.thread = thread_of(reader, stack);
    /* A node shows in the backward pass, but also under the Python line that deletes its graph. */
    if (partial.has_autograd_node && cues.thread == 0) {
        cues.phase = PHASE_BACKWARD;
    }
    size_t inner = is_working_phase(cues.phase) ? partial.inner_frames : 0;
    cues.place = id_of_frames(reader, &reader->places, id, inner, ROLE_USER, cues.phase);
    for (size_t i = stack.depth; i-- > inner;) {
        const FrameInfo *frame = &reader->attribution->frames[stack.frames[i]];
        cues.caller =
            frame->role == ROLE_USER && !frame->is_launcher ? stack.frames[i] : cues.caller;
    }
    cues.line = id_of_frames(reader, &reader->lines, id, 0, ROLE_PLUMBING, PHASE_OTHER);
    return cues;
}

static void read_frames(StackReader *reader, Cues *cues) {
    const Symbols *symbols = reader->symbols;
    /* Frame 0 is the empty one. */
    for (FrameId id = 1; id < interner_count(&symbols->frames); id++) {
        const FrameInfo *info = &reader->attribution->frames[id];
        const Frame *frame = frame_of(symbols, id);
        reader->of_frame[id] = frame_cues(info, string_of(symbols, frame->function),
                                          label_text(reader->attribution, info->brief));
        reader->of_frame[id].frameworks = frameworks_of_frame(info);
        cues->frameworks |= reader->of_frame[id].frameworks;
        reader->file_has_forward[frame->file] |= reader->of_frame[id].phase == PHASE_FORWARD;
        cues->shows_load |= (reader->of_frame[id].cues & CUE_LOAD) != 0;
        cues->shows_optimizer |= (reader->of_frame[id].cues & CUE_OPTIMIZER) != 0;
        cues->shows_softmax |=
            (reader->of_frame[id].cues & (CUE_SOFTMAX | CUE_BATCHED_MATMUL)) != 0;
        cues->has_native_frames |= !is_python_role(info->role);
        cues->shows_ddp |= text_equal(info->package_path, "torch/nn/parallel/distributed.py");
    }
}

Cues cues_find(Arena *arena, const Attribution *attribution) {
    Arena *scratch = arena_new(arena);
    const Symbols *symbols = &attribution->snapshot->symbols;
    StackReader reader = {scratch,
                          attribution,
                          symbols,
                          .places = {.arena = scratch},
                          .lines = {.arena = scratch},
                          .threads = {.arena = scratch}};
    reader.of_frame = NEW_ARRAY(scratch, FrameCues, interner_count(&symbols->frames));
    reader.file_has_forward = NEW_ARRAY(scratch, bool, interner_count(&symbols->strings));
    size_t count = interner_count(&symbols->stacks);
    Cues cues = {NEW_ARRAY(arena, StackCues, count)};
    read_frames(&reader, &cues);
    for (StackId id = 0; id < count; id++) {
        cues.of_stack[id] = read_stack(&reader, id);
        cues.of_stack[id].module = attribution->module_of_stack[id];
    }
    if (attribution->snapshot->tells.allocator && !cues.has_native_frames) {
        cues.of_stack[0].phase = PHASE_BACKWARD;
    }
    cues.place_count = (uint32_t)interner_count(&reader.places);
    cues.line_count = (uint32_t)interner_count(&reader.lines);
    arena_free(scratch);
    return cues;
}
