#include "program/growth/growth.h"

#include "base/text.h"
#include "program/growth/gathering.h"
#include "program/growth/holders.h"
#include "program/timeline/graphs.h"

typedef struct {
    Arena *arena;
    Arena *scratch;
    const Program *program;
    const Attribution *attribution;
    Sampling sampling;
    KeyIds row_ids; /* (kind, site) */
    GrowthVec rows;
    Window window;
    MomentVec interruptions;
    Growths growths;
} GrowthScan;

static const Request *request_of(const GrowthScan *scan, const Survivor *survivor) {
    return request_at(scan->program->run, survivor->request);
}

static bool is_long_lived(const Survivor *survivor) {
    return survivor->end_sample > survivor->first_sample + 1;
}

/* Follows the series up to its last visit, and returns the change from there to the loop's end.
 * Sizes are as requested, because rounding makes equal tensors differ from round to round. */
static NetChange follow_series(Arena *arena, const GrowthScan *scan, const Series *series,
                               Course *course) {
    KeyedVec changes = {0};
    for (uint32_t i = 0; i < series->survivors.count; i++) {
        VEC_PUSH(arena, &changes, (Keyed){series->survivors.items[i].first_sample, i});
        VEC_PUSH(arena, &changes, (Keyed){series->survivors.items[i].end_sample, i});
    }
    keyed_sort(arena, &changes);
    uint64_t final_sample = scan->sampling.samples[series->place].count - 1;
    NetChange change = {0};
    for (size_t i = 0; i < changes.count && changes.items[i].key <= final_sample; i++) {
        uint64_t sample = changes.items[i].key;
        const Survivor *survivor = &series->survivors.items[changes.items[i].index];
        int64_t sign = sample == survivor->first_sample ? 1 : -1;
        change.blocks += sign;
        change.evicts |= sign < 0 && is_long_lived(survivor);
        change.bytes += sign * request_of(scan, survivor)->size;
        bool ends_sample = i + 1 == changes.count || changes.items[i + 1].key != sample;
        if (sample < final_sample && ends_sample) {
            course_follow(course, change, (int64_t)sample);
            change = (NetChange){0};
        }
    }
    return change;
}

/* Whether the oldest block went in the last round by itself, and not with all the others. */
static bool evicts_at_last(const GrowthScan *scan, const Series *series) {
    uint32_t final_sample = (uint32_t)scan->sampling.samples[series->place].count - 1;
    const Survivor *oldest = NULL;
    const Survivor *younger = NULL;
    size_t older_staying = 0; /* one may be a thing that the line makes only once */
    for (size_t i = 0; i < series->survivors.count && !younger; i++) {
        const Survivor *survivor = &series->survivors.items[i];
        older_staying += !oldest && survivor->end_sample > final_sample;
        if (!oldest && survivor->end_sample == final_sample) {
            oldest = survivor;
        } else if (oldest && survivor->first_sample > oldest->first_sample &&
                   request_of(scan, survivor)->stack == request_of(scan, oldest)->stack &&
                   survivor->end_sample >= final_sample) {
            younger = survivor;
        }
    }
    if (!oldest || !younger || older_staying >= FEWEST_ROUNDS_OF_A_LEAK ||
        oldest->first_sample + 1 >= final_sample) {
        return false;
    }
    const Recording *recording = scan->program->recording;
    return younger->end_sample > final_sample ||
           (scan->program->has_free_stacks &&
            freeing_stack(recording, request_of(scan, oldest)) !=
                freeing_stack(recording, request_of(scan, younger)));
}

static int64_t count_long_lived(const Series *series) {
    int64_t count = 0;
    for (size_t i = 0; i < series->survivors.count; i++) {
        count += is_long_lived(&series->survivors.items[i]);
    }
    return count;
}

static LastRound last_round_of(const GrowthScan *scan, const Series *series, NetChange last) {
    if (scan->sampling.has_stopped[series->place]) {
        return LAST_ROUND_SKIPS;
    }
    if (last.blocks > 0 && !scan->sampling.ends_in_oom[series->place]) {
        return LAST_ROUND_RISES;
    }
    return evicts_at_last(scan, series) ? LAST_ROUND_EVICTS : LAST_ROUND_SAYS_NOTHING;
}

static Judgement judge_series(const GrowthScan *scan, const Series *series) {
    Arena *scratch = arena_new(scan->scratch);
    const Loop *loop = &scan->program->loops.items[series->loop];
    Course course = {0};
    NetChange last = follow_series(scratch, scan, series, &course);
    arena_free(scratch);
    return course_judge(&course,
                        (SeriesFacts){
                            .rounds = (int64_t)scan->sampling.samples[series->place].count - 1,
                            .long_lived = count_long_lived(series),
                            .last_round = last_round_of(scan, series, last),
                            .final_gain = last.bytes,
                            .sizes_may_grow = series->sizes_may_grow,
                            .must_rise_evenly = loop->kind == LOOP_PLAIN,
                        });
}

static Moment end_of_round(const GrowthScan *scan, const Series *series, const Survivor *survivor) {
    const Loop *loop = &scan->program->loops.items[series->loop];
    uint32_t next_round = round_of_moment(loop, request_of(scan, survivor)->born) + 1;
    Moment next_visit = scan->sampling.samples[series->place].items[survivor->first_sample];
    return next_round < loop->rounds.count
               ? (Moment)min_i64(next_visit, loop->rounds.items[next_round].first - 1)
               : next_visit;
}

typedef struct {
    KeyIds stacks;
    KeyIds sizes;
} LaterBlocks;

static LaterBlocks later_blocks(Arena *arena, const GrowthScan *scan, const Series *series) {
    LaterBlocks later = {{.arena = arena}, {.arena = arena}};
    for (size_t i = 0; i < series->survivors.count; i++) {
        const Survivor *survivor = &series->survivors.items[i];
        if (survivor->first_sample != series->survivors.items[0].first_sample) {
            key_id(&later.stacks, request_of(scan, survivor)->stack);
            key_id(&later.sizes, (uint64_t)request_of(scan, survivor)->size);
        }
    }
    return later;
}

/* A first round also makes things that no later one does, such as a table that it caches. */
static bool is_made_once(const LaterBlocks *later, const Request *request) {
    return !key_is_known(&later->stacks, request->stack) &&
           !key_is_known(&later->sizes, (uint64_t)request->size);
}

/* A variable holds last round's result until it is bound again, and that is no leak. */
static void note_kept_blocks(GrowthScan *scan, const Series *series, Judgement judgement) {
    size_t samples = scan->sampling.samples[series->place].count;
    Arena *scratch = arena_new(scan->scratch);
    LaterBlocks later = later_blocks(scratch, scan, series);
    for (size_t i = 0; i < series->survivors.count; i++) {
        const Survivor *survivor = &series->survivors.items[i];
        bool outstays = is_long_lived(survivor) ||
                        (judgement.kind == GROWTH_GARBAGE && survivor->first_sample + 1 < samples);
        if ((judgement.is_one_block || outstays) &&
            !is_made_once(&later, request_of(scan, survivor))) {
            int64_t first_size = judgement.is_one_block ? judgement.bytes_per_rise : 0;
            VEC_PUSH(scan->arena, &scan->growths.kept,
                     (KeptBlock){survivor->request, end_of_round(scan, series, survivor),
                                 first_size, judgement.kind});
        }
    }
    arena_free(scratch);
}

/* A line that runs in every step but keeps its block only in some is averaged over the steps. */
static Growth growth_of(const GrowthScan *scan, const Series *series, Judgement judgement) {
    const Loop *loop = &scan->program->loops.items[series->loop];
    const MomentVec *samples = &scan->sampling.samples[series->place];
    Growth growth = {
        .site = site_at(scan->attribution, series->site),
        .bytes_per_step = judgement.bytes_per_rise,
        .steps = judgement.rises + (judgement.last_round + 2 == (int64_t)samples->count),
        .bytes = judgement.bytes,
        .end = judgement.end,
        .stage = stage_of_moment(scan->program, samples->items[judgement.first_round - 1] + 1),
    };
    int64_t steps = (int64_t)round_of_moment(loop, samples->items[judgement.last_round]) -
                    round_of_moment(loop, samples->items[judgement.first_round]);
    if (judgement.kind == GROWTH_LEAK && steps >= judgement.rises &&
        samples->count > loop->rounds.count) {
        growth.bytes_per_step = max_i64(growth.bytes_per_step / steps * (judgement.rises - 1), 1);
        growth.steps = steps + 1;
        growth.stage = growth.stage == STAGE_EVALUATION ? STAGE_TRAINING : growth.stage;
    } else {
        growth.is_occasional = steps > judgement.rises;
    }
    /* With no model to go by, the rounds of an inner loop were sampled as one. */
    int64_t inner = scan->sampling.visit_counts[series->place] / ((int64_t)samples->count - 1);
    if (judgement.kind == GROWTH_LEAK && scan->program->passes.count == 0 && inner > 1 &&
        (int64_t)series->survivors.count >= inner * judgement.rises) {
        growth.bytes_per_step = max_i64(growth.bytes_per_step / inner, 1);
        growth.steps *= inner;
    }
    return growth;
}

static void add_row(GrowthScan *scan, const Series *series, Judgement judgement) {
    Growth growth = growth_of(scan, series, judgement);
    uint32_t id = key_id(&scan->row_ids, pair_key(judgement.kind, series->site));
    if (id == scan->rows.count) {
        VEC_PUSH(scan->scratch, &scan->rows, growth);
        return;
    }
    Growth *row = &scan->rows.items[id];
    Growth sum = growth.bytes > row->bytes ? growth : *row;
    sum.bytes_per_step = row->bytes_per_step + growth.bytes_per_step;
    sum.bytes = row->bytes + growth.bytes;
    sum.steps = max_i64(row->steps, growth.steps);
    *row = sum;
}

static int growth_order(const void *left, const void *right) {
    const Growth *a = left;
    const Growth *b = right;
    int order = ORDER(b->bytes_per_step, a->bytes_per_step);
    return order != 0 ? order : natural_order(a->site.text, b->site.text);
}

/* A line may also run in a shorter loop, such as a sanity check, which says nothing new of it. */
static void sort_rows(GrowthScan *scan) {
    Growths *growths = &scan->growths;
    for (size_t id = 0; id < scan->rows.count; id++) {
        Growth row = scan->rows.items[id];
        GrowthKind kind = (GrowthKind)(scan->row_ids.keys.items[id] >> 32);
        SiteId site = (SiteId)scan->row_ids.keys.items[id];
        if (kind == GROWTH_SUSPECT && key_is_known(&scan->row_ids, pair_key(GROWTH_LEAK, site))) {
            continue;
        }
        GrowthVec *list = kind == GROWTH_GARBAGE ? &growths->garbage
                          : kind == GROWTH_LEAK && row.bytes_per_step >= FEWEST_BYTES_OF_A_LEAK
                              ? &growths->leaks
                              : &growths->suspects;
        VEC_PUSH(scan->arena, list, row);
    }
    VEC_SORT(&growths->leaks, growth_order);
    VEC_SORT(&growths->suspects, growth_order);
    VEC_SORT(&growths->garbage, growth_order);
}

static Window time_of_growth(const GrowthScan *scan, const Series *series, Judgement judgement) {
    const Moment *samples = scan->sampling.samples[series->place].items;
    return (Window){samples[judgement.first_round - 1] + 1, samples[judgement.last_round]};
}

/* A pause is counted in the line's own rounds, and in the loop's too once the line stays away. The
 * state of old optimizers is no cache that has filled, however long the last task runs. */
static bool pauses_briefly(const GrowthScan *scan, const Series *series, Judgement judgement) {
    if (request_has(scan->program, series->survivors.items[0].request, CUE_STATE)) {
        return judgement.end == GROWTH_ENDS_IN_PAUSE;
    }
    const MomentVec *samples = &scan->sampling.samples[series->place];
    int64_t pause = (int64_t)samples->count - 2 - judgement.last_round;
    int64_t growth = judgement.last_round - judgement.first_round + 1;
    if (judgement.end != GROWTH_ENDS_IN_PAUSE || judgement.is_one_block ||
        pause * GROWTH_TO_PAUSE_RATIO > growth) {
        return false;
    }
    const Loop *loop = &scan->program->loops.items[series->loop];
    Window time = time_of_growth(scan, series, judgement);
    int64_t last_rise = round_of_moment(loop, time.last + 1) + 1;
    pause = round_of_moment(loop, VEC_LAST(samples)) + 1 - last_rise;
    growth = last_rise - (round_of_moment(loop, time.first) + 1) + 1;
    return !scan->sampling.has_stopped[series->place] || pause * GROWTH_TO_PAUSE_RATIO <= growth;
}

static Judgement allow_for_gathering(const GrowthScan *scan, const Series *series,
                                     Judgement judgement) {
    if ((judgement.kind == GROWTH_LEAK || judgement.kind == GROWTH_SUSPECT) &&
        is_gathered(scan->program, scan->attribution, series, judgement,
                    time_of_growth(scan, series, judgement), &scan->interruptions)) {
        bool is_growing = judgement.end == GROWTH_ENDS_AS_USUAL;
        judgement.kind = is_growing ? GROWTH_GARBAGE : GROWTH_NONE;
        judgement.end = GROWTH_ENDS_WITH_LOOP;
    }
    return judgement;
}

/* Pauses are weighed together, since one kept graph spreads over many sites. */
/* The graphs of losses that are summed for one backward pass are no growth, though an OOM keeps
 * that backward pass from freeing them. */
static bool awaits_backward(const GrowthScan *scan, const Series *series) {
    return scan->program->recording->snapshot->facts.setup.had_grad_at_oom == ANSWER_YES &&
           series->survivors.count > 0 &&
           block_awaits_backward(scan->program, request_of(scan, series->survivors.items));
}

static Judgement *judge_all(const GrowthScan *scan) {
    const Series *series = scan->sampling.series.items;
    size_t count = scan->sampling.series.count;
    Judgement *judgements = NEW_ARRAY(scan->scratch, Judgement, count);
    IndexVec paused = {0};
    int64_t paused_bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (awaits_backward(scan, &series[i])) {
            continue;
        }
        judgements[i] = allow_for_gathering(scan, &series[i], judge_series(scan, &series[i]));
        if (judgements[i].kind != GROWTH_NONE && pauses_briefly(scan, &series[i], judgements[i])) {
            VEC_PUSH(scan->scratch, &paused, i);
            paused_bytes += judgements[i].bytes;
        }
    }
    int64_t peak = run_highest(scan->program->run, scan->window).bytes;
    for (size_t i = 0; i < paused.count && paused_bytes >= peak / 100 * PAUSED_LEAK_PERCENT; i++) {
        judgements[paused.items[i]].kind = GROWTH_LEAK;
    }
    return judgements;
}

Growths growths_find(Arena *arena, const Program *program, const Attribution *attribution,
                     Window window) {
    Arena *scratch = arena_new(arena);
    Sampling sampling = sample_series(scratch, program, attribution, window);
    GrowthScan scan = {arena,
                       scratch,
                       program,
                       attribution,
                       sampling,
                       {.arena = scratch},
                       .window = window,
                       .interruptions = find_interruptions(scratch, program)};
    const Judgement *judgements = judge_all(&scan);
    for (size_t i = 0; i < sampling.series.count; i++) {
        Judgement judgement = judgements[i];
        if (judgement.kind == GROWTH_NONE) {
            continue;
        }
        add_row(&scan, &sampling.series.items[i], judgement);
        /* A cache that has filled is no fault to mend. */
        if (judgement.kind != GROWTH_SUSPECT || judgement.end == GROWTH_ENDS_AS_USUAL) {
            note_kept_blocks(&scan, &sampling.series.items[i], judgement);
        }
    }
    sort_rows(&scan);
    name_holders(scratch, program, attribution, &scan.growths);
    arena_free(scratch);
    return scan.growths;
}
