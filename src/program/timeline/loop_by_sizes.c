/* With no stacks, a few sizes in a row stand for a place. Those of a line that runs once a step
 * recur evenly; those of a layer do not, since the gap from one step to the next is longer. */
#include "program/timeline/reading.h"
#include "program/timeline/size_counts.h"

typedef struct {
    uint32_t count;
    uint32_t first; /* by the number of traced requests before */
    uint32_t last;
    uint32_t shortest_gap;
    uint32_t longest_gap;
} Recurrence;

static void note_recurrence(Recurrence *recurrence, uint32_t position) {
    uint32_t gap = position - recurrence->last;
    if (recurrence->count++ == 0) {
        *recurrence = (Recurrence){1, position, position, UINT32_MAX, 0};
        return;
    }
    recurrence->shortest_gap = gap < recurrence->shortest_gap ? gap : recurrence->shortest_gap;
    recurrence->longest_gap = gap > recurrence->longest_gap ? gap : recurrence->longest_gap;
    recurrence->last = position;
}

/* The gaps may differ by a factor of two, since the first step also makes the optimizer's state. */
static bool marks_rounds(const Recurrence *recurrence, size_t requests) {
    return recurrence->count >= FEWEST_ROUNDS &&
           recurrence->shortest_gap >= FEWEST_REQUESTS_A_ROUND &&
           recurrence->longest_gap <= (uint64_t)recurrence->shortest_gap * 2 &&
           ((uint64_t)recurrence->last - recurrence->first + recurrence->longest_gap) * 2 >=
               requests;
}

/* The id of each traced request's size with those before it. */
static IndexVec size_patterns(Arena *arena, const Run *run, const IndexVec *traced) {
    Interner patterns = {.arena = arena};
    IndexVec ids = {0};
    int64_t sizes[SIZES_IN_A_ROW] = {0};
    for (size_t i = 0; i < traced->count; i++) {
        for (size_t slot = 1; slot < SIZES_IN_A_ROW; slot++) {
            sizes[slot - 1] = sizes[slot];
        }
        sizes[SIZES_IN_A_ROW - 1] = request_at(run, traced->items[i])->size;
        VEC_PUSH(arena, &ids, intern(&patterns, sizes, sizeof sizes));
    }
    return ids;
}

/* The earliest pattern among those with the count that most agree on, or NO_INDEX. */
static uint32_t best_pattern(Arena *arena, const IndexVec *ids) {
    VEC(Recurrence) recurrences = {0};
    for (uint32_t i = 0; i < ids->count; i++) {
        if (ids->items[i] == recurrences.count) {
            VEC_PUSH(arena, &recurrences, (Recurrence){0});
        }
        note_recurrence(&recurrences.items[ids->items[i]], i);
    }
    uint32_t *votes = NEW_ARRAY(arena, uint32_t, ids->count + 1);
    for (size_t id = 0; id < recurrences.count; id++) {
        votes[recurrences.items[id].count] += marks_rounds(&recurrences.items[id], ids->count);
    }
    uint32_t best = NO_INDEX;
    for (uint32_t id = 0; id < recurrences.count; id++) {
        if (marks_rounds(&recurrences.items[id], ids->count) &&
            (best == NO_INDEX ||
             votes[recurrences.items[id].count] > votes[recurrences.items[best].count])) {
            best = id;
        }
    }
    return best;
}

/* Of several optimizers, the one that steps least often does so once a round. */
static StringId rarest_name(Arena *arena, const UpdateVec *updates) {
    SizeCounts counts = {.ids = {.arena = arena}};
    for (size_t i = 0; i < updates->count; i++) {
        ++*size_count_of(&counts, updates->items[i].name);
    }
    StringId rarest = 0;
    int64_t fewest = INT64_MAX;
    for (size_t id = 0; id < counts.counts.count; id++) {
        if (counts.counts.items[id] >= FEWEST_ROUNDS && counts.counts.items[id] < fewest) {
            rarest = (StringId)counts.ids.keys.items[id];
            fewest = counts.counts.items[id];
        }
    }
    return rarest;
}

/* Annotations are believed only if they part the trace evenly, which those of an optimizer that
 * steps for each parameter do not. Each gives the position of the first request after it. */
static IndexVec annotated_starts(Arena *arena, const Program *program, const IndexVec *traced) {
    UpdateVec updates = annotated_updates(arena, program->recording);
    StringId name = rarest_name(arena, &updates);
    IndexVec starts = {0};
    Recurrence recurrence = {0};
    uint32_t position = 0;
    for (size_t i = 0; i < updates.count; i++) {
        if (updates.items[i].name != name) {
            continue;
        }
        while (position + 1 < traced->count &&
               request_at(program->run, traced->items[position])->born <=
                   updates.items[i].moments.first) {
            position++;
        }
        note_recurrence(&recurrence, position);
        VEC_PUSH(arena, &starts, position);
    }
    return marks_rounds(&recurrence, traced->count) ? starts : (IndexVec){0};
}

static IndexVec round_starts(Arena *arena, const Program *program, const IndexVec *traced) {
    IndexVec ids = size_patterns(arena, program->run, traced);
    uint32_t best = best_pattern(arena, &ids);
    IndexVec starts = {0};
    for (uint32_t i = 0; i < ids.count; i++) {
        if (ids.items[i] == best) {
            VEC_PUSH(arena, &starts, i);
        }
    }
    /* A step of several like micro-batches repeats more often than its optimizer runs. */
    IndexVec annotated = annotated_starts(arena, program, traced);
    bool is_better = annotated.count > 0 && annotated.count != starts.count;
    return is_better ? annotated : starts;
}

void find_loop_by_sizes(Arena *arena, Program *program) {
    Arena *scratch = arena_new(arena);
    const Run *run = program->run;
    IndexVec traced = {0};
    for (uint32_t i = 0; i < request_count(run); i++) {
        if (is_traced(request_at(run, i)) && request_at(run, i)->born < run->workload.end) {
            VEC_PUSH(scratch, &traced, i);
        }
    }
    IndexVec starts = round_starts(scratch, program, &traced);
    Loop loop = {LOOP_PLAIN, .horizon = run->workload.end};
    for (size_t i = 0; i < starts.count; i++) {
        uint32_t first = traced.items[starts.items[i]];
        uint32_t end =
            i + 1 < starts.count ? traced.items[starts.items[i + 1]] : VEC_LAST(&traced) + 1;
        Window round = {request_at(run, first)->born, i + 1 < starts.count
                                                          ? request_at(run, end)->born - 1
                                                          : run->workload.end - 1};
        VEC_PUSH(arena, &loop.rounds, round);
        VEC_PUSH(arena, &program->visits,
                 (Visit){round, first, end, .stage = STAGE_UNKNOWN, .recurs = true});
    }
    program->place_count = 1;
    program->trends = NEW_ARRAY(arena, uint8_t, 1);
    if (starts.count > 0) {
        VEC_PUSH(arena, &program->loops, loop);
        program->main_loop = program->loops.items;
    }
    arena_free(scratch);
}
