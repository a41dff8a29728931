#include "support/random_run.h"

#include "load/finish.h"

#include "support/harness.h"

#include <string.h>

enum { STREAMS = 3, STACKS = 6 };

typedef enum { FREE, USED, PENDING, UNMAPPED } PieceState;

/* Pieces lie in address order, and those of one segment share its number. */
typedef struct {
    uint64_t address;
    int64_t size;
    int64_t requested;
    int segment;
    int64_t stream;
    bool small;
    PieceState state;
    StackId stack;
} Piece;

typedef struct {
    Arena *arena;
    uint64_t seed;
    bool expandable;
    RandomRun run;
    Device *device;
    EventVec events;
    VEC(Piece) pieces;
    int segment_count;
} Model;

static TrueState true_state(const Model *model) {
    TrueState state = {0};
    int64_t *bytes = state.measures.bytes;
    for (size_t i = 0; i < model->pieces.count; i++) {
        const Piece *piece = &model->pieces.items[i];
        bool is_active = piece->state == USED || piece->state == PENDING;
        bytes[MEASURE_ALLOCATED] += piece->state == USED ? piece->size : 0;
        bytes[MEASURE_ACTIVE] += is_active ? piece->size : 0;
        bytes[MEASURE_REQUESTED] += is_active ? piece->requested : 0;
        bytes[MEASURE_RESERVED] += piece->state != UNMAPPED ? piece->size : 0;
        state.largest_hole = max_i64(state.largest_hole, piece->state == FREE ? piece->size : 0);
    }
    return state;
}

static void log_event(Model *model, Action action, Piece piece, int64_t size) {
    Context context = {.stream = piece.stream, .category = CATEGORY_UNKNOWN};
    Event event = {.address = action == ACTION_OOM ? 0 : piece.address,
                   .size = size,
                   .action = action,
                   .time_us = (int64_t)model->events.count,
                   .stack = piece.stack,
                   .context = symbols_add_context(&model->run.snapshot->symbols, &context)};
    VEC_PUSH(model->arena, &model->events, event);
    VEC_PUSH(model->arena, &model->run.states, true_state(model));
}

/* The piece at `index` keeps its first `size` bytes. */
static void split(Model *model, size_t index, int64_t size) {
    if (size == 0 || size == model->pieces.items[index].size) {
        return;
    }
    VEC_RESERVE(model->arena, &model->pieces, 1);
    Piece *piece = &model->pieces.items[index];
    memmove(piece + 1, piece, (model->pieces.count++ - index) * sizeof *piece);
    piece[0].size = size;
    piece[1].address += (uint64_t)size;
    piece[1].size -= size;
}

static void join_neighbours(Model *model) {
    size_t kept = 0;
    for (size_t i = 0; i < model->pieces.count; i++) {
        Piece piece = model->pieces.items[i];
        Piece *last = kept > 0 ? &model->pieces.items[kept - 1] : NULL;
        if (last && last->segment == piece.segment && last->state == piece.state &&
            (piece.state == FREE || piece.state == UNMAPPED)) {
            last->size += piece.size;
        } else {
            model->pieces.items[kept++] = piece;
        }
    }
    model->pieces.count = kept;
}

static size_t best_fit(const Model *model, const Piece *wanted, PieceState state) {
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < model->pieces.count; i++) {
        const Piece *piece = &model->pieces.items[i];
        if (piece->state == state && piece->stream == wanted->stream &&
            piece->small == wanted->small && piece->size >= wanted->size &&
            (best == SIZE_MAX || piece->size < model->pieces.items[best].size)) {
            best = i;
        }
    }
    return best;
}

static int64_t page_size(bool small) {
    return small ? 2 * MIB : 20 * MIB;
}

static void reserve(Model *model, Piece wanted) {
    bool is_paged = model->expandable || wanted.size < 10 * MIB;
    wanted.size = round_up(wanted.size, is_paged ? page_size(wanted.small) : 2 * MIB);
    size_t index = model->expandable ? best_fit(model, &wanted, UNMAPPED) : SIZE_MAX;
    if (index == SIZE_MAX) {
        Piece range = wanted;
        range.segment = ++model->segment_count;
        range.address = (uint64_t)range.segment * 20 * 64 * GIB;
        range.size = model->expandable ? 20 * GIB : wanted.size;
        range.state = UNMAPPED;
        index = model->pieces.count;
        VEC_PUSH(model->arena, &model->pieces, range);
    }
    split(model, index, wanted.size);
    model->pieces.items[index].state = FREE;
    Piece added = model->pieces.items[index];
    join_neighbours(model);
    log_event(model, model->expandable ? ACTION_SEGMENT_MAP : ACTION_SEGMENT_ALLOC, added,
              added.size);
}

static void allocate(Model *model) {
    static const uint64_t limits[] = {2000, MIB, 4 * MIB, 12 * MIB, 50 * MIB};
    Piece wanted = {.stream = (int64_t)random_below(&model->seed, STREAMS),
                    .stack = (StackId)random_below(&model->seed, STACKS + 1)};
    uint64_t limit = limits[random_below(&model->seed, COUNT_OF(limits))];
    wanted.requested = 1 + (int64_t)random_below(&model->seed, limit);
    wanted.size = round_up(wanted.requested, 512);
    wanted.small = wanted.size <= MIB;
    if (best_fit(model, &wanted, FREE) == SIZE_MAX) {
        if (random_below(&model->seed, 3) == 0) {
            log_event(model, ACTION_OOM, wanted, wanted.size);
            return;
        }
        reserve(model, wanted);
    }
    size_t index = best_fit(model, &wanted, FREE);
    if (wanted.small || model->expandable || model->pieces.items[index].size - wanted.size > MIB) {
        split(model, index, wanted.size);
    }
    Piece *piece = &model->pieces.items[index];
    piece->state = USED;
    piece->requested = wanted.requested;
    piece->stack = wanted.stack;
    log_event(model, ACTION_ALLOC, *piece, piece->requested);
}

/* Takes a random piece one stage on, and often two. */
static void release(Model *model) {
    Piece *piece = &model->pieces.items[random_below(&model->seed, model->pieces.count)];
    if (piece->state == USED) {
        piece->state = PENDING;
        log_event(model, ACTION_FREE_REQUESTED, *piece, piece->requested);
    }
    if (piece->state == PENDING && random_below(&model->seed, 4) > 0) {
        piece->state = FREE;
        Piece freed = *piece;
        join_neighbours(model);
        log_event(model, ACTION_FREE_COMPLETED, freed, freed.requested);
    }
}

static bool is_whole_segment(const Model *model, size_t index) {
    const Piece *piece = &model->pieces.items[index];
    return (index == 0 || piece[-1].segment != piece->segment) &&
           (index + 1 == model->pieces.count || piece[1].segment != piece->segment);
}

static void empty_cache(Model *model) {
    for (size_t i = 0; i < model->pieces.count; i++) {
        Piece piece = model->pieces.items[i];
        int64_t page = model->expandable ? page_size(piece.small) : 1;
        int64_t lead = round_up((int64_t)piece.address, page) - (int64_t)piece.address;
        int64_t size = (piece.size - lead) / page * page;
        if (piece.state != FREE || size <= 0 ||
            !(model->expandable || is_whole_segment(model, i))) {
            continue;
        }
        split(model, i, lead);
        i += lead > 0;
        split(model, i, size);
        model->pieces.items[i].state = UNMAPPED;
        log_event(model, model->expandable ? ACTION_SEGMENT_UNMAP : ACTION_SEGMENT_FREE,
                  model->pieces.items[i], size);
    }
    join_neighbours(model);
}

static void dump_final_state(Model *model) {
    Device *device = model->device;
    for (size_t i = 0; i < model->pieces.count; i++) {
        const Piece *piece = &model->pieces.items[i];
        if (piece->state == UNMAPPED) {
            continue;
        }
        if (i == 0 || piece[-1].segment != piece->segment || piece[-1].state == UNMAPPED) {
            VEC_PUSH(
                model->arena, &device->segments,
                (Segment){piece->address, 0, piece->stream, {0}, piece->small, model->expandable});
        }
        VEC_LAST(&device->segments).size += piece->size;
        if (piece->state != FREE) {
            VEC_PUSH(model->arena, &device->blocks,
                     (Block){piece->address, piece->size, piece->requested, piece->stack, 0,
                             piece->state == PENDING});
        }
    }
}

RandomRun random_run(Arena *arena, uint64_t seed, bool expandable, int operations) {
    Model model = {arena, seed, expandable, .run = {.snapshot = snapshot_new(arena)}};
    Symbols *symbols = &model.run.snapshot->symbols;
    model.run.snapshot->format = "simulated";
    model.device = snapshot_device(model.run.snapshot, 0);
    for (uint32_t line = 1; line <= STACKS; line++) {
        FrameId frame = symbols_add_frame(
            symbols, (Frame){.file = symbols_add_string(symbols, "run.py", 6), .line = line});
        symbols_add_stack(symbols, &frame, 1);
    }
    for (int i = 0; i < operations; i++) {
        uint64_t choice = random_below(&model.seed, 100);
        if (choice < 35 || model.pieces.count == 0) {
            allocate(&model);
        } else if (choice < 98) {
            release(&model);
        } else {
            empty_cache(&model);
        }
    }
    dump_final_state(&model);
    model.device->events = trace_new(arena, &model.events);
    snapshot_finish(model.run.snapshot);
    return model.run;
}
