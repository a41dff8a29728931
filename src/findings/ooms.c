/* A run can retry thousands of failed requests, and laying out the whole device for each would cost
 * blocks times OOMs. Instead each segment is laid out once for each stretch of OOMs over which its
 * blocks stay the same, and its result is applied to that whole stretch. */
#include "findings/ooms.h"

#include "allocator/rules.h"
#include "base/key_ids.h"
#include "base/ranking.h"
#include "workload/sampler.h"

enum { MOST_PINS = 10 };

/* A block that is active at some of the OOMs. */
typedef struct {
    const Request *request;
    const Placed *block;
    SampleRange ooms;
} Tenant;

/* From one OOM on, a site pins this much more, or less. */
typedef struct {
    uint32_t pinner;
    int64_t bytes;
    int64_t stranded;
} PinChange;

typedef struct {
    Arena *arena;
    const Recording *recording;
    const Attribution *attribution;
    Sampler sampler; /* over the moments of the OOMs */
    KeyedVec by_address;
    VEC(Tenant) tenants;
    int64_t *largest_holes; /* a segment tree over the OOMs: leaves from `sampler.count` up */
    KeyIds pinners;         /* sites */
    VEC(PinChange) pin_changes;
    KeyedVec pin_order; /* by OOM */
} Sweep;

typedef struct {
    IndexVec tenants; /* positions in `by_address`, in order */
    int64_t active;
    int64_t largest_hole;
    SampleRange ooms;
} Stretch;

static void gather_tenants(Sweep *sweep) {
    const RequestVec *allocations = &sweep->recording->run.workload.requests;
    for (size_t i = 0; i < allocations->count; i++) {
        const Request *block = &allocations->items[i];
        const Placed *placed = &sweep->recording->run.placement.blocks.items[i];
        SampleRange ooms = sampler_range(&sweep->sampler, block->born, block->released);
        if (ooms.first < ooms.end) {
            VEC_PUSH(sweep->arena, &sweep->by_address,
                     (Keyed){placed->address, (uint32_t)sweep->tenants.count});
            VEC_PUSH(sweep->arena, &sweep->tenants, (Tenant){block, placed, ooms});
        }
    }
    keyed_sort(sweep->arena, &sweep->by_address);
}

static const Tenant *tenant_at(const Sweep *sweep, size_t position) {
    return &sweep->tenants.items[sweep->by_address.items[position].index];
}

static void measure_stretch(const Sweep *sweep, const Segment *segment, Stretch *stretch) {
    int64_t filled_to = 0;
    stretch->active = 0;
    stretch->largest_hole = 0;
    for (size_t i = 0; i < stretch->tenants.count; i++) {
        const Tenant *tenant = tenant_at(sweep, stretch->tenants.items[i]);
        int64_t offset = (int64_t)(tenant->block->address - segment->address);
        stretch->ooms.end = min_size(stretch->ooms.end, tenant->ooms.end);
        stretch->largest_hole = max_i64(stretch->largest_hole, offset - filled_to);
        stretch->active += tenant->block->size;
        filled_to = max_i64(filled_to, offset + tenant->block->size);
    }
    stretch->largest_hole = max_i64(stretch->largest_hole, segment->size - filled_to);
}

static void raise_largest_hole(Sweep *sweep, SampleRange ooms, int64_t size) {
    int64_t *tree = sweep->largest_holes;
    size_t low = ooms.first + sweep->sampler.count;
    size_t high = ooms.end + sweep->sampler.count;
    for (; low < high; low = (low + 1) / 2, high /= 2) {
        if (low % 2 == 1) {
            tree[low] = max_i64(tree[low], size);
        }
        if (high % 2 == 1) {
            tree[high - 1] = max_i64(tree[high - 1], size);
        }
    }
}

static int64_t largest_hole_at(const Sweep *sweep, size_t oom) {
    int64_t largest = 0;
    for (size_t node = oom + sweep->sampler.count; node > 0; node /= 2) {
        largest = max_i64(largest, sweep->largest_holes[node]);
    }
    return largest;
}

static void add_pin_change(Sweep *sweep, size_t oom, PinChange change) {
    VEC_PUSH(sweep->arena, &sweep->pin_order, (Keyed){oom, (uint32_t)sweep->pin_changes.count});
    VEC_PUSH(sweep->arena, &sweep->pin_changes, change);
}

/* The segment's free bytes are shared out among the sites in it, in proportion to what they hold.
 */
static void share_stranded_bytes(Sweep *sweep, const Stretch *stretch, int64_t free_bytes) {
    KeyIds sites = {.arena = arena_new(sweep->arena)};
    NumberVec held = {0};
    for (size_t i = 0; i < stretch->tenants.count; i++) {
        const Tenant *tenant = tenant_at(sweep, stretch->tenants.items[i]);
        uint32_t id = key_id(&sites, site_of(sweep->attribution, tenant->request));
        if (id == held.count) {
            VEC_PUSH(sites.arena, &held, 0);
        }
        held.items[id] += tenant->block->size;
    }
    int64_t active = stretch->active;
    for (size_t id = 0; id < held.count && active > 0; id++) {
        int64_t bytes = held.items[id];
        int64_t share = (int64_t)((double)bytes / (double)active * (double)free_bytes);
        uint32_t pinner = key_id(&sweep->pinners, sites.keys.items[id]);
        add_pin_change(sweep, stretch->ooms.first, (PinChange){pinner, bytes, share});
        add_pin_change(sweep, stretch->ooms.end, (PinChange){pinner, -bytes, -share});
        active -= bytes;
        free_bytes -= share;
    }
    arena_free(sites.arena);
}

/* The segment's tenants by the OOM at which they arrive, and then by address. */
static KeyedVec find_arrivals(Arena *arena, const Sweep *sweep, const Segment *segment,
                              SampleRange ooms) {
    KeyedVec arrivals = {0};
    size_t end = keyed_lower_bound(&sweep->by_address, segment_end(segment));
    for (size_t i = keyed_lower_bound(&sweep->by_address, segment->address); i < end; i++) {
        SampleRange present = tenant_at(sweep, i)->ooms;
        if (present.first < ooms.end && present.end > ooms.first) {
            VEC_PUSH(arena, &arrivals,
                     (Keyed){present.first > ooms.first ? present.first : ooms.first, (uint32_t)i});
        }
    }
    keyed_sort(arena, &arrivals);
    return arrivals;
}

/* Sets `present` to the tenants at one OOM: those of `earlier` that stay, and those that arrive. */
static void merge_tenants(Arena *arena, const Sweep *sweep, const IndexVec *earlier,
                          const KeyedVec *arrivals, size_t oom, IndexVec *present) {
    size_t arriving = keyed_lower_bound(arrivals, oom);
    size_t last_arrival = keyed_lower_bound(arrivals, oom + 1);
    present->count = 0;
    for (size_t staying = 0; staying < earlier->count || arriving < last_arrival;) {
        bool takes_arrival =
            arriving < last_arrival && (staying == earlier->count ||
                                        arrivals->items[arriving].index < earlier->items[staying]);
        uint32_t position =
            takes_arrival ? arrivals->items[arriving++].index : earlier->items[staying++];
        if (tenant_at(sweep, position)->ooms.end > oom) {
            VEC_PUSH(arena, present, position);
        }
    }
}

static void sweep_span(Sweep *sweep, const Span *span) {
    const Segment *segment = &span->segment;
    SampleRange ooms = sampler_range(&sweep->sampler, span->born, span->freed);
    if (ooms.first >= ooms.end) {
        return;
    }
    Arena *scratch = arena_new(sweep->arena);
    KeyedVec arrivals = find_arrivals(scratch, sweep, segment, ooms);
    Stretch stretch = {0};
    IndexVec spare = {0};
    for (; ooms.first < ooms.end; ooms.first = stretch.ooms.end) {
        IndexVec earlier = stretch.tenants;
        stretch.tenants = spare;
        merge_tenants(scratch, sweep, &earlier, &arrivals, ooms.first, &stretch.tenants);
        spare = earlier;
        /* It lasts until a tenant arrives or, as measuring finds, leaves. */
        size_t next = keyed_lower_bound(&arrivals, ooms.first + 1);
        stretch.ooms =
            (SampleRange){ooms.first, next < arrivals.count ? arrivals.items[next].key : ooms.end};
        measure_stretch(sweep, segment, &stretch);
        raise_largest_hole(sweep, stretch.ooms, stretch.largest_hole);
        if (stretch.active > 0 && stretch.active < segment->size) {
            share_stranded_bytes(sweep, &stretch, segment->size - stretch.active);
        }
    }
    arena_free(scratch);
}

static Verdict verdict_of(const Settings *settings, const Oom *oom) {
    if (oom->device_free != UNKNOWN && oom->device_free >= segment_size_for(settings, oom->size)) {
        return VERDICT_LIMIT;
    }
    if (oom->cached_free != UNKNOWN &&
        oom->cached_free + max_i64(oom->device_free, 0) >= oom->size) {
        return VERDICT_FRAGMENTATION;
    }
    bool is_known = oom->device_free != UNKNOWN && oom->cached_free != UNKNOWN;
    return is_known ? VERDICT_CAPACITY : VERDICT_UNKNOWN;
}

static Oom judge(const Recording *recording, const Attribution *attribution, Moment moment) {
    const Event recorded = recorded_event(recording, moment);
    const Event *event = &recorded;
    int64_t reserved = run_reserved(&recording->run, moment);
    Oom oom = {
        .event = moment,
        .site = site_at(attribution, attribution->site_of_stack[event->stack]),
        .size = event->size,
        .device_free = event->device_free,
        .cached_free = UNKNOWN,
        .largest_free_block = UNKNOWN,
    };
    if (reserved != UNKNOWN) {
        oom.cached_free = max_i64(reserved - run_totals(&recording->run, moment).active, 0);
    }
    oom.verdict = verdict_of(&recording->settings, &oom);
    return oom;
}

static void name_pinners(Arena *arena, Sweep *sweep, OomVec *ooms) {
    size_t count = sweep->pinners.keys.count;
    int64_t *bytes = NEW_ARRAY(sweep->arena, int64_t, count);
    int64_t *stranded = NEW_ARRAY(sweep->arena, int64_t, count);
    keyed_sort(sweep->arena, &sweep->pin_order);
    IndexVec worst = {0};
    bool has_changed = false;
    size_t next = 0;
    for (size_t i = 0; i < ooms->count; i++) {
        for (; next < sweep->pin_order.count && sweep->pin_order.items[next].key == i; next++) {
            PinChange change = sweep->pin_changes.items[sweep->pin_order.items[next].index];
            bytes[change.pinner] += change.bytes;
            stranded[change.pinner] += change.stranded;
            has_changed = true;
        }
        if (ooms->items[i].verdict != VERDICT_FRAGMENTATION) {
            continue;
        }
        if (has_changed) {
            worst = rank_largest(sweep->arena, stranded, count, MOST_PINS);
            has_changed = false;
        }
        for (size_t rank = 0; rank < worst.count; rank++) {
            uint32_t id = worst.items[rank];
            Site site = site_at(sweep->attribution, (SiteId)sweep->pinners.keys.items[id]);
            VEC_PUSH(arena, &ooms->items[i].pinned_by, (Pin){site, bytes[id], stranded[id]});
        }
    }
}

static void study_segments(Arena *arena, const Recording *recording, const Attribution *attribution,
                           OomVec *ooms) {
    Arena *scratch = arena_new(arena);
    Moment *moments = NEW_ARRAY(scratch, Moment, ooms->count);
    for (size_t i = 0; i < ooms->count; i++) {
        moments[i] = (Moment)ooms->items[i].event;
    }
    Sweep sweep = {scratch,
                   recording,
                   attribution,
                   .sampler = {moments, ooms->count, 0},
                   .largest_holes = NEW_ARRAY(scratch, int64_t, 2 * ooms->count),
                   .pinners = {.arena = scratch}};
    gather_tenants(&sweep);
    for (size_t i = 0; i < recording->run.placement.spans.count; i++) {
        sweep_span(&sweep, &recording->run.placement.spans.items[i]);
    }
    for (size_t i = 0; i < ooms->count; i++) {
        ooms->items[i].largest_free_block = largest_hole_at(&sweep, i);
    }
    name_pinners(arena, &sweep, ooms);
    arena_free(scratch);
}

OomVec ooms_find(Arena *arena, const Recording *recording, Window window,
                 const Attribution *attribution) {
    OomVec ooms = {0};
    for (size_t i = 0; i < recording->run.placement.ooms.count; i++) {
        Moment moment = recording->run.placement.ooms.items[i].moment;
        if (moment > window.first && moment <= window.last) {
            VEC_PUSH(arena, &ooms, judge(recording, attribution, moment));
            VEC_LAST(&ooms).survived =
                answer_of(recording->run.workload.failures.items[i].survived ||
                          recording->snapshot->recorder.went_on);
        }
    }
    if (ooms.count > 0 && recording->snapshot->tells.allocator) {
        study_segments(arena, recording, attribution, &ooms);
    }
    return ooms;
}
