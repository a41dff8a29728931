/* The blocks of one site at one place make a series, which is sampled each time that the program
 * comes to the place again. So each line is judged by the loop that it is in. */
#include "program/growth.h"

#include "base/text.h"
#include "program/roles.h"
#include "workload/sampler.h"

#define FEWEST_BYTES_OF_A_LEAK (4 * KIB)

/* A block that is still there at a later sample. The one after the last visit is the loop's end. */
typedef struct {
    uint32_t request;
    uint32_t first_sample;
    uint32_t end_sample;
} Survivor;

typedef struct {
    uint32_t place;
    uint32_t loop;
    SiteId site;
    bool sizes_may_grow;
    VEC(Survivor) survivors;
} Series;

typedef struct {
    Arena *arena;
    Arena *scratch;
    const Program *program;
    const Attribution *attribution;
    Window window;
    /* By place. After the program's places comes one for each loop, for its key-value caches. */
    MomentVec *samples;
    bool *ends_in_oom;      /* by place */
    bool *has_stopped;      /* by place */
    uint32_t *visit_counts; /* by place */
    KeyIds series_ids;
    VEC(Series) series;
    /* Blocks from before a loop that it frees late, by size: what replaces them is no growth. */
    KeyedVec retired;
    KeyIds row_ids; /* (kind, site) */
    GrowthVec rows;
    Growths growths;
} Finder;

static bool is_sampled(const Finder *finder, const Visit *visit) {
    return visit->loop != NO_INDEX && finder->program->loops.items[visit->loop].rounds.count > 0 &&
           visit->moments.first > finder->window.first &&
           visit->moments.first <= finder->window.last;
}

/* Whether a place was visited in several rounds, and then stayed away for longer than ever before.
 */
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

static void find_samples(Finder *finder) {
    const Program *program = finder->program;
    Moment *ends = NEW_ARRAY(finder->scratch, Moment, program->place_count);
    uint32_t *loops = NEW_ARRAY(finder->scratch, uint32_t, program->place_count);
    Moment next_oom = NEVER;
    for (size_t i = program->visits.count; i-- > 0;) {
        const Visit *visit = visit_at(program, i);
        next_oom = visit->is_cut ? visit->moments.last : next_oom;
        if (is_sampled(finder, visit) && ends[visit->place] == 0) {
            Moment horizon = program->loops.items[visit->loop].horizon;
            ends[visit->place] = (Moment)min_i64(min_i64(horizon, next_oom), finder->window.last);
            finder->ends_in_oom[visit->place] = ends[visit->place] != horizon;
        }
    }
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        finder->visit_counts[visit->place] += is_sampled(finder, visit);
        if (is_sampled(finder, visit) && visit->recurs) {
            loops[visit->place] = visit->loop;
            VEC_PUSH(finder->scratch, &finder->samples[visit->place], visit->moments.first - 1);
        }
    }
    for (uint32_t place = 0; place < program->place_count; place++) {
        if (finder->samples[place].count > 0) {
            VEC_PUSH(finder->scratch, &finder->samples[place], ends[place]);
            finder->has_stopped[place] =
                has_stopped(&program->loops.items[loops[place]], &finder->samples[place]);
        }
    }
}

/* A cache grows during a reply, and that is no leak. So it is judged from one reply to the next. */
static void find_samples_of_caches(Finder *finder, uint32_t index) {
    const Loop *loop = &finder->program->loops.items[index];
    MomentVec *samples = &finder->samples[finder->program->place_count + index];
    for (size_t i = 0; i < loop->rounds.count; i++) {
        Moment first = loop->rounds.items[i].first;
        if (first > finder->window.first && first <= finder->window.last) {
            VEC_PUSH(finder->scratch, samples, first - 1);
        }
    }
    VEC_PUSH(finder->scratch, samples, (Moment)min_i64(loop->horizon, finder->window.last));
}

static uint32_t size_key(int64_t size) {
    return (uint32_t)(size ^ size >> 32);
}

static uint64_t retirement_key(int64_t size, Moment moment) {
    return pair_key(size_key(size), (uint32_t)moment);
}

static void find_retired(Finder *finder) {
    const Program *program = finder->program;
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
            VEC_PUSH(finder->scratch, &finder->retired,
                     (Keyed){retirement_key(request->size, request->freed), 1});
        }
    }
    keyed_sort(finder->scratch, &finder->retired);
}

/* A cache that was full before the loop or the recording began only seems to grow. */
static bool replaces_retired_block(Finder *finder, const Request *request, Window round) {
    enum { MOST_TRIED = 64 };
    size_t first =
        keyed_lower_bound(&finder->retired, retirement_key(request->size, round.first + 1));
    for (size_t i = first;
         i < min_size(first + MOST_TRIED, finder->retired.count) &&
         finder->retired.items[i].key <= retirement_key(request->size, round.last);
         i++) {
        if (finder->retired.items[i].index != 0) {
            finder->retired.items[i].index = 0;
            return true;
        }
    }
    return false;
}

/* What a backward pass frees was kept for it, however many rounds that took. An optimizer makes its
 * state once for each weight, and that takes many steps if they begin to train one by one. */
static bool may_be_growth(const Program *program, const Visit *visit, uint32_t request) {
    return is_traced(request_at(program->run, request)) &&
           program->lives[request].freed_in != PHASE_BACKWARD && !is_workspace(program, request) &&
           !program->lives[request].is_cached_cast &&
           (program->loops.items[visit->loop].builds_models ||
            !request_has(program, request, CUE_STATE));
}

static bool rounds_are_tokens(const Finder *finder, const Visit *visit) {
    return finder->program->trends[visit->place] == TREND_DECODING &&
           finder->samples[visit->place].count <=
               2 * finder->program->loops.items[visit->loop].rounds.count;
}

/* With no stacks, blocks of one size stand for those of one site. */
static Series *series_of(Finder *finder, const Visit *visit, uint32_t place,
                         const Request *request) {
    const Program *program = finder->program;
    SiteId site = site_of(finder->attribution, request);
    uint32_t id = key_id(&finder->series_ids,
                         pair_key(place, program->has_stacks ? site : size_key(request->size)));
    if (id == finder->series.count) {
        bool sizes_may_grow = program->loops.items[visit->loop].lengthens ||
                              place != visit->place || visit->phase == PHASE_SETUP;
        VEC_PUSH(finder->scratch, &finder->series,
                 (Series){place, visit->loop, site, sizes_may_grow});
    }
    /* Blocks that are there at the end may have stacks even so. */
    Series *series = &finder->series.items[id];
    series->site = series->site == SITE_NO_STACK ? site : series->site;
    return series;
}

static void gather_block(Finder *finder, const Visit *visit, uint32_t place, uint32_t index,
                         size_t hint) {
    const Request *request = request_at(finder->program->run, index);
    const MomentVec *samples = &finder->samples[place];
    Sampler sampler = {samples->items, samples->count, hint};
    SampleRange range = sampler_range(&sampler, visit->moments.first, request->freed);
    if (range.first == 0 || range.end <= range.first) {
        return;
    }
    Window round = {samples->items[range.first - 1], samples->items[range.first]};
    if ((range.end > range.first + 1 || range.end == samples->count) &&
        replaces_retired_block(finder, request, round)) {
        return;
    }
    Series *series = series_of(finder, visit, place, request);
    VEC_PUSH(finder->scratch, &series->survivors,
             (Survivor){index, (uint32_t)range.first, (uint32_t)range.end});
}

static void gather_visit(Finder *finder, const Visit *visit) {
    const Program *program = finder->program;
    const MomentVec *samples = &finder->samples[visit->place];
    size_t next = sampler_find(&(Sampler){samples->items, samples->count, 0}, visit->moments.first);
    for (uint32_t i = visit->first_request;
         next > 0 && next < samples->count && i < visit->end_request; i++) {
        if (request_at(program->run, i)->freed <= samples->items[next] ||
            !may_be_growth(program, visit, i)) {
            continue;
        }
        if (!is_key_value_cache(program, visit, i)) {
            gather_block(finder, visit, visit->place, i, next);
        } else if (!rounds_are_tokens(finder, visit)) {
            gather_block(finder, visit, program->place_count + visit->loop, i, 0);
        }
    }
}

static const Request *request_of(const Finder *finder, const Survivor *survivor) {
    return request_at(finder->program->run, survivor->request);
}

/* Follows the series up to its last visit, and returns the change from there to the loop's end.
 * Sizes are as requested, because rounding makes equal tensors differ from round to round. */
static Step follow_series(Arena *arena, const Finder *finder, const Series *series,
                          Course *course) {
    KeyedVec changes = {0};
    for (uint32_t i = 0; i < series->survivors.count; i++) {
        VEC_PUSH(arena, &changes, (Keyed){series->survivors.items[i].first_sample, i});
        VEC_PUSH(arena, &changes, (Keyed){series->survivors.items[i].end_sample, i});
    }
    keyed_sort(arena, &changes);
    uint64_t final_sample = finder->samples[series->place].count - 1;
    Step step = {0};
    for (size_t i = 0; i < changes.count && changes.items[i].key <= final_sample; i++) {
        uint64_t sample = changes.items[i].key;
        const Survivor *survivor = &series->survivors.items[changes.items[i].index];
        int64_t sign = sample == survivor->first_sample ? 1 : -1;
        step.blocks += sign;
        step.bytes += sign * request_of(finder, survivor)->size;
        bool ends_sample = i + 1 == changes.count || changes.items[i + 1].key != sample;
        if (sample < final_sample && ends_sample) {
            course_follow(course, step, (int64_t)sample);
            step = (Step){0};
        }
    }
    return step;
}

/* Whether the oldest block went in the last round by itself, and not with all the others. */
static bool evicts_at_last(const Finder *finder, const Series *series) {
    uint32_t final_sample = (uint32_t)finder->samples[series->place].count - 1;
    const Survivor *oldest = NULL;
    const Survivor *younger = NULL;
    size_t older_staying = 0; /* one may be a thing that the line makes only once */
    for (size_t i = 0; i < series->survivors.count && !younger; i++) {
        const Survivor *survivor = &series->survivors.items[i];
        older_staying += !oldest && survivor->end_sample > final_sample;
        if (!oldest && survivor->end_sample == final_sample) {
            oldest = survivor;
        } else if (oldest && survivor->first_sample > oldest->first_sample &&
                   request_of(finder, survivor)->stack == request_of(finder, oldest)->stack &&
                   survivor->end_sample >= final_sample) {
            younger = survivor;
        }
    }
    if (!oldest || !younger || older_staying >= FEWEST_ROUNDS_OF_A_LEAK ||
        oldest->first_sample + 1 >= final_sample) {
        return false;
    }
    const Recording *recording = finder->program->recording;
    return younger->end_sample > final_sample ||
           (finder->program->has_free_stacks &&
            freeing_stack(recording, request_of(finder, oldest)) !=
                freeing_stack(recording, request_of(finder, younger)));
}

static bool is_long_lived(const Survivor *survivor) {
    return survivor->end_sample > survivor->first_sample + 1;
}

static int64_t count_long_lived(const Series *series) {
    int64_t count = 0;
    for (size_t i = 0; i < series->survivors.count; i++) {
        count += is_long_lived(&series->survivors.items[i]);
    }
    return count;
}

static Finale finale_of(const Finder *finder, const Series *series, Step last) {
    if (finder->has_stopped[series->place]) {
        return FINALE_STOPS;
    }
    if (last.blocks > 0 && !finder->ends_in_oom[series->place]) {
        return FINALE_RISES;
    }
    return evicts_at_last(finder, series) ? FINALE_EVICTS : FINALE_SAYS_NOTHING;
}

static Judgement judge_series(const Finder *finder, const Series *series) {
    Arena *scratch = arena_new(finder->scratch);
    const Loop *loop = &finder->program->loops.items[series->loop];
    Course course = {0};
    Step last = follow_series(scratch, finder, series, &course);
    arena_free(scratch);
    return course_judge(&course, (Circumstances){
                                     .rounds = (int64_t)finder->samples[series->place].count - 1,
                                     .long_lived = count_long_lived(series),
                                     .finale = finale_of(finder, series, last),
                                     .final_gain = last.bytes,
                                     .sizes_may_grow = series->sizes_may_grow,
                                     .must_rise_evenly = loop->kind == LOOP_PLAIN,
                                 });
}

static Moment end_of_round(const Finder *finder, const Series *series, const Survivor *survivor) {
    const Loop *loop = &finder->program->loops.items[series->loop];
    uint32_t next_round = round_of_moment(loop, request_of(finder, survivor)->born) + 1;
    Moment next_visit = finder->samples[series->place].items[survivor->first_sample];
    return next_round < loop->rounds.count
               ? (Moment)min_i64(next_visit, loop->rounds.items[next_round].first - 1)
               : next_visit;
}

typedef struct {
    KeyIds stacks;
    KeyIds sizes;
} LaterBlocks;

static LaterBlocks later_blocks(Arena *arena, const Finder *finder, const Series *series) {
    LaterBlocks later = {{.arena = arena}, {.arena = arena}};
    for (size_t i = 0; i < series->survivors.count; i++) {
        const Survivor *survivor = &series->survivors.items[i];
        if (survivor->first_sample != series->survivors.items[0].first_sample) {
            key_id(&later.stacks, request_of(finder, survivor)->stack);
            key_id(&later.sizes, (uint64_t)request_of(finder, survivor)->size);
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
static void note_kept_blocks(Finder *finder, const Series *series, Judgement judgement) {
    size_t samples = finder->samples[series->place].count;
    Arena *scratch = arena_new(finder->scratch);
    LaterBlocks later = later_blocks(scratch, finder, series);
    for (size_t i = 0; i < series->survivors.count; i++) {
        const Survivor *survivor = &series->survivors.items[i];
        bool outstays = is_long_lived(survivor) ||
                        (judgement.kind == GROWTH_GARBAGE && survivor->first_sample + 1 < samples);
        if ((judgement.is_one_block || outstays) &&
            !is_made_once(&later, request_of(finder, survivor))) {
            int64_t first_size = judgement.is_one_block ? judgement.bytes_per_rise : 0;
            VEC_PUSH(finder->arena, &finder->growths.kept,
                     (KeptBlock){survivor->request, end_of_round(finder, series, survivor),
                                 first_size, judgement.kind});
        }
    }
    arena_free(scratch);
}

/* A line that runs in every step but keeps its block only in some is averaged over the steps. */
static Growth growth_of(const Finder *finder, const Series *series, Judgement judgement) {
    const Loop *loop = &finder->program->loops.items[series->loop];
    const MomentVec *samples = &finder->samples[series->place];
    Growth growth = {site_at(finder->attribution, series->site), judgement.bytes_per_rise,
                     judgement.rises + (judgement.last_round + 2 == (int64_t)samples->count)};
    int64_t steps = (int64_t)round_of_moment(loop, samples->items[judgement.last_round]) -
                    round_of_moment(loop, samples->items[judgement.first_round]);
    if (judgement.kind == GROWTH_LEAK && steps >= judgement.rises &&
        samples->count > loop->rounds.count) {
        growth.bytes_per_step = max_i64(growth.bytes_per_step / steps * (judgement.rises - 1), 1);
        growth.steps = steps + 1;
    }
    /* With no model to go by, the rounds of an inner loop were sampled as one. */
    int64_t inner = finder->visit_counts[series->place] / ((int64_t)samples->count - 1);
    if (judgement.kind == GROWTH_LEAK && finder->program->passes.count == 0 && inner > 1 &&
        (int64_t)series->survivors.count >= inner * judgement.rises) {
        growth.bytes_per_step = max_i64(growth.bytes_per_step / inner, 1);
        growth.steps *= inner;
    }
    return growth;
}

static void add_row(Finder *finder, const Series *series, Judgement judgement) {
    Growth growth = growth_of(finder, series, judgement);
    uint32_t id = key_id(&finder->row_ids, pair_key(judgement.kind, series->site));
    if (id == finder->rows.count) {
        VEC_PUSH(finder->scratch, &finder->rows, (Growth){growth.site});
    }
    finder->rows.items[id].bytes_per_step += growth.bytes_per_step;
    finder->rows.items[id].steps = max_i64(finder->rows.items[id].steps, growth.steps);
}

static int growth_order(const void *left, const void *right) {
    const Growth *a = left;
    const Growth *b = right;
    int order = ORDER(b->bytes_per_step, a->bytes_per_step);
    return order != 0 ? order : natural_order(a->site.text, b->site.text);
}

static void sort_rows(Finder *finder) {
    Growths *growths = &finder->growths;
    for (size_t id = 0; id < finder->rows.count; id++) {
        Growth row = finder->rows.items[id];
        GrowthKind kind = (GrowthKind)(finder->row_ids.keys.items[id] >> 32);
        GrowthVec *list = kind == GROWTH_GARBAGE ? &growths->garbage
                          : kind == GROWTH_LEAK && row.bytes_per_step >= FEWEST_BYTES_OF_A_LEAK
                              ? &growths->leaks
                              : &growths->suspects;
        VEC_PUSH(finder->arena, list, row);
    }
    VEC_SORT(&growths->leaks, growth_order);
    VEC_SORT(&growths->suspects, growth_order);
    VEC_SORT(&growths->garbage, growth_order);
}

Growths growths_find(Arena *arena, const Program *program, const Attribution *attribution,
                     Window window) {
    Arena *scratch = arena_new(arena);
    size_t places = program->place_count + program->loops.count;
    Finder finder = {arena,
                     scratch,
                     program,
                     attribution,
                     window,
                     NEW_ARRAY(scratch, MomentVec, places),
                     NEW_ARRAY(scratch, bool, places),
                     NEW_ARRAY(scratch, bool, places),
                     NEW_ARRAY(scratch, uint32_t, places),
                     .series_ids = {.arena = scratch},
                     .row_ids = {.arena = scratch}};
    find_samples(&finder);
    for (uint32_t i = 0; i < program->loops.count; i++) {
        find_samples_of_caches(&finder, i);
    }
    find_retired(&finder);
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (is_sampled(&finder, visit) && finder.samples[visit->place].count > 2) {
            gather_visit(&finder, visit);
        }
    }
    for (size_t i = 0; i < finder.series.count; i++) {
        Judgement judgement = judge_series(&finder, &finder.series.items[i]);
        if (judgement.kind != GROWTH_NONE) {
            add_row(&finder, &finder.series.items[i], judgement);
            note_kept_blocks(&finder, &finder.series.items[i], judgement);
        }
    }
    sort_rows(&finder);
    arena_free(scratch);
    return finder.growths;
}
