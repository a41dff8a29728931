#include "program/growth/series.h"

#include "program/growth/thresholds.h"
#include "program/timeline/roles.h"
#include "program/timeline/size_counts.h"
#include "workload/sampler.h"

typedef struct {
    Arena *arena;
    const Program *program;
    const Attribution *attribution;
    Window window;
    Sampling sampling;
    KeyIds series_ids;
    /* Blocks from before a loop that it frees late, by size: what replaces them is no growth. */
    KeyedVec retired;
    bool keeps_old_state; /* of optimizers that are done with */
} SeriesScan;

static bool is_sampled(const SeriesScan *scan, const Visit *visit) {
    return visit->loop != NO_INDEX && scan->program->loops.items[visit->loop].rounds.count > 0 &&
           visit->moments.first > scan->window.first && visit->moments.first <= scan->window.last;
}

/* Whether the program visited a place in several rounds, then left it for longer than ever. */
static bool has_stopped(const Loop *loop, const MomentVec *samples) {
    int64_t longest_gap = 0;
    int64_t previous = 0;
    for (size_t i = 0; i + 1 < samples->count; i++) {
        int64_t round = (uint32_t)(round_of_moment(loop, samples->items[i] + 1) + 1);
        longest_gap = i > 0 ? max_i64(longest_gap, round - previous) : 0;
        previous = round;
    }
    int64_t last_round = (uint32_t)(round_of_moment(loop, VEC_LAST(samples)) + 1);
    return longest_gap > 0 && last_round - previous > longest_gap;
}

static void find_samples(SeriesScan *scan) {
    const Program *program = scan->program;
    Moment *ends = NEW_ARRAY(scan->arena, Moment, program->place_count);
    uint32_t *loops = NEW_ARRAY(scan->arena, uint32_t, program->place_count);
    Moment next_oom = NEVER;
    for (size_t i = program->visits.count; i-- > 0;) {
        const Visit *visit = visit_at(program, i);
        next_oom = visit->is_cut ? visit->moments.last : next_oom;
        if (is_sampled(scan, visit) && ends[visit->place] == 0) {
            Moment horizon = program->loops.items[visit->loop].horizon;
            ends[visit->place] = (Moment)min_i64(min_i64(horizon, next_oom), scan->window.last);
            scan->sampling.ends_in_oom[visit->place] = ends[visit->place] != horizon;
        }
    }
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        scan->sampling.visit_counts[visit->place] += is_sampled(scan, visit);
        if (is_sampled(scan, visit) && visit->recurs) {
            loops[visit->place] = visit->loop;
            VEC_PUSH(scan->arena, &scan->sampling.samples[visit->place], visit->moments.first - 1);
        }
    }
    for (uint32_t place = 0; place < program->place_count; place++) {
        if (scan->sampling.samples[place].count > 0) {
            VEC_PUSH(scan->arena, &scan->sampling.samples[place], ends[place]);
            scan->sampling.has_stopped[place] =
                has_stopped(&program->loops.items[loops[place]], &scan->sampling.samples[place]);
        }
    }
}

/* A cache grows during a reply, and that is no leak. So it is judged from one reply to the next. */
static void find_samples_of_caches(SeriesScan *scan, uint32_t index) {
    const Loop *loop = &scan->program->loops.items[index];
    MomentVec *samples = &scan->sampling.samples[scan->program->place_count + index];
    for (size_t i = 0; i < loop->rounds.count; i++) {
        Moment first = loop->rounds.items[i].first;
        if (first > scan->window.first && first <= scan->window.last) {
            VEC_PUSH(scan->arena, samples, first - 1);
        }
    }
    VEC_PUSH(scan->arena, samples, (Moment)min_i64(loop->horizon, scan->window.last));
}

static uint32_t size_key(int64_t size) {
    return (uint32_t)(size ^ size >> 32);
}

static uint64_t retirement_key(int64_t size, Moment moment) {
    return pair_key(size_key(size), (uint32_t)moment);
}

static void find_retired(SeriesScan *scan) {
    const Program *program = scan->program;
    const Loop *loop = program->main_loop;
    if (!loop || loop->rounds.count < 2) {
        return;
    }
    uint32_t first_in_loop =
        visit_at(program, visit_of_moment(program, loop->rounds.items[0].first))->first_request;
    for (uint32_t i = 0; i < request_count(program->run); i++) {
        const Request *request = request_at(program->run, i);
        if ((request->older || i < first_in_loop) &&
            request->freed >= loop->rounds.items[0].first &&
            request->freed <= VEC_LAST(&loop->rounds).last) {
            VEC_PUSH(scan->arena, &scan->retired,
                     (Keyed){retirement_key(request->size, request->freed), 1});
        }
    }
    keyed_sort(scan->arena, &scan->retired);
}

/* A cache that was full before the loop or the recording began only seems to grow. */
static bool replaces_retired_block(SeriesScan *scan, const Request *request, Window round) {
    size_t first =
        keyed_lower_bound(&scan->retired, retirement_key(request->size, round.first + 1));
    for (size_t i = first; i < min_size(first + MOST_RETIRED_BLOCKS_TRIED, scan->retired.count) &&
                           scan->retired.items[i].key <= retirement_key(request->size, round.last);
         i++) {
        if (scan->retired.items[i].index != 0) {
            scan->retired.items[i].index = 0;
            return true;
        }
    }
    return false;
}

/* Whether, in the last step, there is more state of some size than one optimizer would make for the
 * weights of that size. */
static bool state_outnumbers_weights(Arena *arena, const Program *program) {
    const Loop *loop = program->main_loop;
    if (!loop || !program->cues->shows_optimizer) {
        return false;
    }
    SizeCounts states = {.ids = {.arena = arena}};
    SizeCounts weights = {.ids = {.arena = arena}};
    for (uint32_t i = NO_INDEX; next_allocated(program->run, VEC_LAST(&loop->rounds).first, &i);) {
        const Request *request = request_at(program->run, i);
        if (request->size < FEWEST_BYTES_OF_A_LEAK) {
            continue;
        }
        if (request_has(program, i, CUE_STATE)) {
            ++*size_count_of(&states, request->size);
        } else if (request->born < loop->rounds.items[0].first) {
            ++*size_count_of(&weights, request->size);
        }
    }
    for (size_t id = 0; id < states.counts.count; id++) {
        int64_t count = size_count(&weights, (int64_t)states.ids.keys.items[id]);
        if (count > 0 && states.counts.items[id] > count * MOST_STATES_OF_A_WEIGHT) {
            return true;
        }
    }
    return false;
}

/* What a backward pass frees was kept for it, however many rounds that took. An optimizer makes its
 * state once for each weight, and that takes many steps if they begin to train one by one. */
static bool may_be_growth(const SeriesScan *scan, const Visit *visit, uint32_t request) {
    const Program *program = scan->program;
    return is_traced(request_at(program->run, request)) &&
           program->lives[request].freed_in != PHASE_BACKWARD && !is_workspace(program, request) &&
           !program->lives[request].is_cached_cast &&
           (program->loops.items[visit->loop].builds_models || scan->keeps_old_state ||
            !request_has(program, request, CUE_STATE));
}

static bool rounds_are_tokens(const SeriesScan *scan, const Visit *visit) {
    return scan->program->trends[visit->place] == TREND_DECODING &&
           scan->sampling.samples[visit->place].count <=
               2 * scan->program->loops.items[visit->loop].rounds.count;
}

/* With no stacks, blocks of one size stand for those of one site. */
static Series *series_of(SeriesScan *scan, const Visit *visit, uint32_t place,
                         const Request *request) {
    const Program *program = scan->program;
    SiteId site = site_of(scan->attribution, request);
    uint32_t id = key_id(&scan->series_ids,
                         pair_key(place, program->has_stacks ? site : size_key(request->size)));
    if (id == scan->sampling.series.count) {
        bool sizes_may_grow = program->loops.items[visit->loop].lengthens ||
                              place != visit->place || visit->phase == PHASE_SETUP;
        VEC_PUSH(scan->arena, &scan->sampling.series,
                 (Series){place, visit->loop, site, sizes_may_grow});
    }
    /* Blocks that are there at the end may have stacks even so. */
    Series *series = &scan->sampling.series.items[id];
    series->site = series->site == SITE_NO_STACK ? site : series->site;
    return series;
}

static void gather_block(SeriesScan *scan, const Visit *visit, uint32_t place, uint32_t index,
                         size_t hint) {
    const Request *request = request_at(scan->program->run, index);
    const MomentVec *samples = &scan->sampling.samples[place];
    Sampler sampler = {samples->items, samples->count, hint};
    SampleRange range = sampler_range(&sampler, visit->moments.first, request->freed);
    if (range.first == 0 || range.end <= range.first) {
        return;
    }
    Window round = {samples->items[range.first - 1], samples->items[range.first]};
    if ((range.end > range.first + 1 || range.end == samples->count) &&
        replaces_retired_block(scan, request, round)) {
        return;
    }
    Series *series = series_of(scan, visit, place, request);
    VEC_PUSH(scan->arena, &series->survivors,
             (Survivor){index, (uint32_t)range.first, (uint32_t)range.end});
}

static void gather_visit(SeriesScan *scan, const Visit *visit) {
    const Program *program = scan->program;
    const MomentVec *samples = &scan->sampling.samples[visit->place];
    size_t next = sampler_find(&(Sampler){samples->items, samples->count, 0}, visit->moments.first);
    for (uint32_t i = visit->first_request;
         next > 0 && next < samples->count && i < visit->end_request; i++) {
        if (request_at(program->run, i)->freed <= samples->items[next] ||
            !may_be_growth(scan, visit, i)) {
            continue;
        }
        if (!is_key_value_cache(program, visit, i)) {
            gather_block(scan, visit, visit->place, i, next);
        } else if (!rounds_are_tokens(scan, visit)) {
            gather_block(scan, visit, program->place_count + visit->loop, i, 0);
        }
    }
}

Sampling sample_series(Arena *arena, const Program *program, const Attribution *attribution,
                       Window window) {
    size_t places = program->place_count + program->loops.count;
    Sampling empty = {NEW_ARRAY(arena, MomentVec, places), NEW_ARRAY(arena, bool, places),
                      NEW_ARRAY(arena, bool, places), NEW_ARRAY(arena, uint32_t, places)};
    SeriesScan scan = {arena, program, attribution, window, empty, {.arena = arena}};
    find_samples(&scan);
    for (uint32_t i = 0; i < program->loops.count; i++) {
        find_samples_of_caches(&scan, i);
    }
    find_retired(&scan);
    scan.keeps_old_state = state_outnumbers_weights(arena, program);
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (is_sampled(&scan, visit) && scan.sampling.samples[visit->place].count > 2) {
            gather_visit(&scan, visit);
        }
    }
    return scan.sampling;
}
