#include "view/excerpt.h"

enum {
    EVENTS_PER_ALLOCATION = 4,
    /* Around the focus and the peak, the limit over this many events are kept on each side. */
    REACH_FRACTION = 8,
    MOST_KEY_OOMS = 16,
    MOST_CHECKPOINT_OOMS = 2000,
};

/* Added to a size, to outrank whatever lacks it. */
#define ESSENTIAL (2 * MAX_SIZE)

/* The stretches of a run that a page has in full. They are in order, and apart. */
typedef struct {
    MomentVec firsts;
    MomentVec lasts;
} Detail;

typedef struct {
    Arena *arena;
    Arena *scratch;
    const DeviceStudy *device;
    Moment focus;
    size_t limit;
    Detail detail;
    Excerpt excerpt;
} Selection;

static int moment_order(const void *left, const void *right) {
    return ORDER(*(const Moment *)left, *(const Moment *)right);
}

static void sort_distinct(MomentVec *moments) {
    VEC_SORT(moments, moment_order);
    size_t kept = 0;
    for (size_t i = 0; i < moments->count; i++) {
        if (kept == 0 || moments->items[kept - 1] != moments->items[i]) {
            moments->items[kept++] = moments->items[i];
        }
    }
    moments->count = kept;
}

static void add_latest_ooms(Arena *arena, const DeviceStudy *device, size_t limit,
                            MomentVec *moments) {
    const OomVec *ooms = &device->summary->ooms;
    for (size_t i = ooms->count - min_size(ooms->count, limit); i < ooms->count; i++) {
        VEC_PUSH(arena, moments, (Moment)ooms->items[i].event);
    }
}

/* Swallows the stretches that it reaches. */
static void add_stretch(Arena *arena, Detail *detail, Window stretch) {
    while (detail->lasts.count > 0 && VEC_LAST(&detail->lasts) + 1 >= stretch.first) {
        stretch.first = (Moment)min_i64(stretch.first, VEC_LAST(&detail->firsts));
        stretch.last = (Moment)max_i64(stretch.last, VEC_LAST(&detail->lasts));
        detail->firsts.count--;
        detail->lasts.count--;
    }
    VEC_PUSH(arena, &detail->firsts, stretch.first);
    VEC_PUSH(arena, &detail->lasts, stretch.last);
}

/* The start, the end and the last OOMs, and `reach` events around the focus and the peak. */
static Detail detail_within_reach(const Selection *selection, int64_t reach) {
    const DeviceStudy *device = selection->device;
    Window window = device->window;
    MomentVec keys = {0};
    VEC_PUSH(selection->scratch, &keys, window.first);
    VEC_PUSH(selection->scratch, &keys, window.last);
    VEC_PUSH(selection->scratch, &keys, device->peak_moment);
    VEC_PUSH(selection->scratch, &keys, selection->focus);
    add_latest_ooms(selection->scratch, device, MOST_KEY_OOMS, &keys);
    sort_distinct(&keys);
    Detail detail = {0};
    for (size_t i = 0; i < keys.count; i++) {
        Moment key = keys.items[i];
        int64_t own_reach = key == selection->focus || key == device->peak_moment ? reach : 0;
        add_stretch(selection->scratch, &detail,
                    (Window){(Moment)max_i64(key - own_reach, window.first),
                             (Moment)min_i64(key + own_reach, window.last)});
    }
    return detail;
}

/* `lasts` samples the detail's last moments. */
static bool reaches_into(const Detail *detail, Sampler *lasts, Moment born, Moment ended) {
    lasts->hint = sampler_find(lasts, born);
    return lasts->hint < lasts->count && detail->firsts.items[lasts->hint] < ended;
}

/* Keeps every allocation that reaches into the detail, unless there are more than `limit`. */
static bool keep_detail(Selection *selection, int64_t reach, size_t limit) {
    const Run *run = selection->device->run;
    IndexVec *kept = &selection->excerpt.allocations;
    selection->detail = detail_within_reach(selection, reach);
    Sampler lasts = {selection->detail.lasts.items, selection->detail.lasts.count, 0};
    kept->count = 0;
    for (uint32_t i = 0; i < request_count(run) && kept->count <= limit; i++) {
        const Request *request = request_at(run, i);
        if (reaches_into(&selection->detail, &lasts, request->born, request->released)) {
            VEC_PUSH(selection->arena, kept, i);
        }
    }
    return kept->count <= limit;
}

/* When even the key moments hold too many, the largest at the focus and the peak go first. */
static void keep_largest_allocations(Selection *selection) {
    const DeviceStudy *device = selection->device;
    IndexVec *kept = &selection->excerpt.allocations;
    int64_t *weights = NEW_ARRAY(selection->scratch, int64_t, kept->count);
    for (size_t i = 0; i < kept->count; i++) {
        const Request *request = request_at(device->run, kept->items[i]);
        bool is_essential =
            is_active_at(request, selection->focus) || is_active_at(request, device->peak_moment);
        weights[i] = block_of(device->run, kept->items[i]).size + (is_essential ? ESSENTIAL : 1);
    }
    IndexVec largest = select_largest(selection->scratch, weights, kept->count, selection->limit);
    for (size_t i = 0; i < largest.count; i++) {
        kept->items[i] = kept->items[largest.items[i]];
    }
    kept->count = largest.count;
}

/* Returns whether that is all of them, with all their events. */
static bool select_allocations(Selection *selection) {
    size_t limit = selection->limit;
    bool has_few_events =
        (size_t)selection->device->summary->events <= limit * EVENTS_PER_ALLOCATION;
    if (has_few_events && keep_detail(selection, NEVER, limit)) {
        return true;
    }
    if (!keep_detail(selection, (int64_t)limit / REACH_FRACTION, limit)) {
        keep_detail(selection, 0, SIZE_MAX);
        keep_largest_allocations(selection);
    }
    return false;
}

/* The highest moment of each column, and both sides of each pause. */
static void add_axis(Arena *arena, const Axis *axis, MomentVec *checkpoints) {
    for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
        VEC_PUSH(arena, checkpoints, axis->samples[column]);
    }
    for (size_t i = 0; i < axis->clock.pauses.count; i++) {
        VEC_PUSH(arena, checkpoints, axis->clock.pauses.items[i].moment);
        VEC_PUSH(arena, checkpoints, axis->clock.pauses.items[i].moment + 1);
    }
}

/* They serve both kinds of axis that the page offers. */
static void choose_checkpoints(Selection *selection, const Axis *axis) {
    Arena *arena = selection->arena;
    MomentVec *checkpoints = &selection->excerpt.checkpoints;
    if (axis) {
        add_axis(arena, axis, checkpoints);
    }
    if (axis && axis->by_time) {
        add_axis(arena, axis_new(selection->scratch, &axis->holdings, false), checkpoints);
    }
    for (size_t i = 0; i < selection->detail.firsts.count; i++) {
        VEC_PUSH(arena, checkpoints, selection->detail.firsts.items[i]);
        VEC_PUSH(arena, checkpoints, selection->detail.lasts.items[i]);
    }
    add_latest_ooms(arena, selection->device, MOST_CHECKPOINT_OOMS, checkpoints);
    sort_distinct(checkpoints);
}

static void list_moments(Selection *selection) {
    const Detail *detail = &selection->detail;
    Excerpt *excerpt = &selection->excerpt;
    size_t next = 0;
    for (size_t i = 0; i < detail->firsts.count; i++) {
        for (; next < excerpt->checkpoints.count &&
               excerpt->checkpoints.items[next] <= detail->lasts.items[i];
             next++) {
            if (excerpt->checkpoints.items[next] < detail->firsts.items[i]) {
                VEC_PUSH(selection->arena, &excerpt->moments, excerpt->checkpoints.items[next]);
            }
        }
        for (Moment moment = detail->firsts.items[i]; moment <= detail->lasts.items[i]; moment++) {
            VEC_PUSH(selection->arena, &excerpt->moments, moment);
        }
    }
}

/* Those that the cursor can see. If they are too many, the largest at the focus go first. */
static void select_spans(Selection *selection) {
    const SpanVec *spans = &selection->device->run->placement.spans;
    Excerpt *excerpt = &selection->excerpt;
    Sampler moments = {excerpt->moments.items, excerpt->moments.count, 0};
    int64_t *weights = NEW_ARRAY(selection->scratch, int64_t, spans->count);
    for (size_t i = 0; i < spans->count; i++) {
        const Span *span = &spans->items[i];
        SampleRange seen = sampler_range(&moments, span->born, span->freed);
        if (seen.first < seen.end) {
            weights[i] =
                span->segment.size + (span_exists_at(span, selection->focus) ? ESSENTIAL : 1);
            excerpt->dropped_spans++;
        }
    }
    excerpt->spans = select_largest(selection->arena, weights, spans->count, selection->limit);
    excerpt->dropped_spans -= (int64_t)excerpt->spans.count;
}

Excerpt excerpt_new(Arena *arena, const DeviceStudy *device, const Bands *bands, const Axis *axis,
                    Moment focus, size_t limit) {
    Selection selection = {arena, arena_new(arena), device, focus, limit};
    Excerpt *excerpt = &selection.excerpt;
    bool has_all = select_allocations(&selection);
    if (!has_all) {
        choose_checkpoints(&selection, axis);
    }
    list_moments(&selection);
    excerpt->forecasts = forecasts_new(arena, device, &excerpt->moments);
    if (!has_all) {
        excerpt->merged = merge_allocations(arena, device, bands, &excerpt->forecasts,
                                            &excerpt->allocations, &excerpt->checkpoints, limit);
    }
    select_spans(&selection);
    arena_free(selection.scratch);
    return *excerpt;
}

uint32_t excerpt_row(const Excerpt *excerpt, uint32_t request) {
    const IndexVec *kept = &excerpt->allocations;
    if (request < kept->count && kept->items[request] == request) {
        return request; /* as on any page that keeps them all */
    }
    size_t row = count_keys_below(kept->items, sizeof *kept->items, kept->count, request);
    return row < kept->count && kept->items[row] == request ? (uint32_t)row : NO_INDEX;
}
