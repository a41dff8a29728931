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
} Reading;

/* The phase of a stack, and how many of its inner frames lie within that phase. */
typedef struct {
    StackCues cues;
    size_t inner_frames;
    bool has_user_frame;
    bool has_autograd_node;
    bool is_called_back;
    bool calls_forward;
    bool is_in_constructor; /* the last frame of the user's was an __init__ */
} Climb;

static bool is_working_phase(Phase phase) {
    return phase >= PHASE_FORWARD;
}

/* The inner phase wins, since closures and hooks are called from within others. But whatever a
 * backward pass calls is part of it. */
static void enter_phase(Climb *climb, Phase phase, size_t position) {
    Phase inner = climb->cues.phase;
    if (phase == PHASE_BACKWARD && inner == PHASE_FORWARD && climb->calls_forward) {
        climb->cues.cues |= CUE_RECOMPUTE;
    }
    climb->calls_forward |= phase == PHASE_FORWARD;
    bool takes_over = phase == PHASE_BACKWARD || phase == inner || inner == PHASE_OTHER ||
                      (is_working_phase(phase) && !is_working_phase(inner));
    if (takes_over) {
        climb->cues.phase = phase;
        climb->inner_frames = position + 1;
    }
}

static uint32_t cues_in_context(const Reading *reading, const Climb *climb, FrameId id) {
    uint32_t cues = reading->of_frame[id].cues;
    const FrameInfo *frame = &reading->attribution->frames[id];
    if (cues & CUE_CONSTRUCTOR) {
        bool is_innermost = frame->role == ROLE_USER && !(climb->cues.cues & CUE_CONSTRUCTOR);
        bool is_models = reading->file_has_forward[frame_of(reading->symbols, id)->file];
        return !is_innermost ? 0 : is_models ? cues | CUE_MODEL_FILE : cues;
    }
    return cues;
}

static void climb_frame(const Reading *reading, Climb *climb, FrameId id, size_t position) {
    FrameCues says = reading->of_frame[id];
    const FrameInfo *frame = &reading->attribution->frames[id];
    climb->cues.frameworks |= says.frameworks;
    /* PyTorch's own optimizers call the user's code only as a closure. */
    climb->is_called_back |=
        says.is_closure || (climb->has_user_frame && (says.cues & CUE_TORCH_OPTIMIZER)) ||
        climb->cues.phase == PHASE_FORWARD || climb->cues.phase == PHASE_BACKWARD;
    if (says.phase == PHASE_OPTIMIZER && climb->is_called_back) {
        return;
    }
    if (says.phase != PHASE_OTHER) {
        enter_phase(climb, says.phase, position);
    }
    /* The frames within a compiled graph may be no calls, but the lines that it was made from. */
    climb->calls_forward &= !(says.cues & CUE_COMPILED);
    uint32_t cues = cues_in_context(reading, climb, id);
    climb->cues.cues |= cues;
    climb->cues.constructor = cues & CUE_CONSTRUCTOR ? id : climb->cues.constructor;
    climb->cues.is_clone |= says.is_clone;
    if (frame->role == ROLE_USER) {
        climb->cues.construction = climb->is_in_constructor ? id : climb->cues.construction;
        climb->is_in_constructor = (says.cues & CUE_CONSTRUCTOR) != 0;
    }
    if (says.phase == PHASE_FORWARD && !says.is_wrapper) {
        climb->cues.forward = id;
        climb->cues.is_sequential = says.is_sequential;
    }
    climb->cues.cues |= frame->is_autotuning ? CUE_WORKSPACE | CUE_COMPILING : 0;
    climb->has_user_frame |= frame->role == ROLE_USER;
    climb->has_autograd_node |= frame->role == ROLE_AUTOGRAD_NODE;
}

/* Failing any such frame, the whole stack stands for itself. */
static uint32_t frames_id(Reading *reading, Interner *ids, StackId id, size_t from,
                          FrameRole last_role, Phase phase) {
    Stack stack = stack_of(reading->symbols, id);
    reading->key.count = 0;
    VEC_PUSH(reading->scratch, &reading->key, phase);
    for (size_t i = from; i < stack.depth; i++) {
        if (reading->attribution->frames[stack.frames[i]].role <= last_role) {
            VEC_PUSH(reading->scratch, &reading->key, stack.frames[i]);
        }
    }
    if (reading->key.count == 1 && !is_working_phase(phase)) {
        VEC_PUSH(reading->scratch, &reading->key, ~id);
    }
    return intern(ids, reading->key.items, reading->key.count * sizeof(uint32_t));
}

static uint32_t thread_of(Reading *reading, Stack stack) {
    for (size_t i = stack.depth; i-- > 0;) {
        if (is_python_role(reading->attribution->frames[stack.frames[i]].role)) {
            const Frame *frame = frame_of(reading->symbols, stack.frames[i]);
            return key_id(&reading->threads, pair_key(frame->file, frame->function)) + 1;
        }
    }
    return 0;
}

static StackCues read_stack(Reading *reading, StackId id) {
    Stack stack = stack_of(reading->symbols, id);
    Climb climb = {0};
    for (size_t i = 0; i < stack.depth; i++) {
        climb_frame(reading, &climb, stack.frames[i], i);
    }
    StackCues cues = climb.cues;
    cues.thread = thread_of(reading, stack);
    /* A graph's nodes also show where Python deletes it. */
    if (climb.has_autograd_node && cues.thread == 0) {
        cues.phase = PHASE_BACKWARD;
    }
    size_t inner = is_working_phase(cues.phase) ? climb.inner_frames : 0;
    cues.place = frames_id(reading, &reading->places, id, inner, ROLE_USER, cues.phase);
    for (size_t i = stack.depth; i-- > inner;) {
        const FrameInfo *frame = &reading->attribution->frames[stack.frames[i]];
        cues.caller =
            frame->role == ROLE_USER && !frame->is_launcher ? stack.frames[i] : cues.caller;
    }
    cues.line = frames_id(reading, &reading->lines, id, 0, ROLE_PLUMBING, PHASE_OTHER);
    return cues;
}

static void read_frames(Reading *reading, Cues *cues) {
    const Symbols *symbols = reading->symbols;
    /* Frame 0 is the empty one. */
    for (FrameId id = 1; id < interner_count(&symbols->frames); id++) {
        const FrameInfo *info = &reading->attribution->frames[id];
        const Frame *frame = frame_of(symbols, id);
        reading->of_frame[id] = frame_cues(info, string_of(symbols, frame->function),
                                           label_text(reading->attribution, info->brief));
        reading->of_frame[id].frameworks = frameworks_of_frame(info);
        cues->frameworks |= reading->of_frame[id].frameworks;
        reading->file_has_forward[frame->file] |= reading->of_frame[id].phase == PHASE_FORWARD;
        cues->shows_load |= (reading->of_frame[id].cues & CUE_LOAD) != 0;
        cues->shows_optimizer |= (reading->of_frame[id].cues & CUE_OPTIMIZER) != 0;
        cues->shows_softmax |=
            (reading->of_frame[id].cues & (CUE_SOFTMAX | CUE_BATCHED_MATMUL)) != 0;
        cues->has_native_frames |= !is_python_role(info->role);
        cues->shows_ddp |= text_equal(info->package_path, "torch/nn/parallel/distributed.py");
    }
}

Cues cues_find(Arena *arena, const Attribution *attribution) {
    Arena *scratch = arena_new(arena);
    const Symbols *symbols = &attribution->snapshot->symbols;
    Reading reading = {scratch,
                       attribution,
                       symbols,
                       NEW_ARRAY(scratch, FrameCues, interner_count(&symbols->frames)),
                       NEW_ARRAY(scratch, bool, interner_count(&symbols->strings)),
                       .places = {.arena = scratch},
                       .lines = {.arena = scratch},
                       .threads = {.arena = scratch}};
    size_t count = interner_count(&symbols->stacks);
    Cues cues = {NEW_ARRAY(arena, StackCues, count)};
    read_frames(&reading, &cues);
    for (StackId id = 0; id < count; id++) {
        cues.of_stack[id] = read_stack(&reading, id);
    }
    if (attribution->snapshot->tells.allocator && !cues.has_native_frames) {
        cues.of_stack[0].phase = PHASE_BACKWARD;
    }
    cues.place_count = (uint32_t)interner_count(&reading.places);
    cues.line_count = (uint32_t)interner_count(&reading.lines);
    arena_free(scratch);
    return cues;
}
