#include "render/payload/device_payload.h"

#include "base/ranking.h"
#include "render/payload/device_columns.h"
#include "render/payload/device_header.h"
#include "render/payload/payload_stacks.h"
#include "view/excerpt.h"
#include "workload/layout.h"

enum {
    /* More would make the script too slow to follow the cursor. */
    MOST_ALLOCATIONS = 240000,
    /* A first guess, from real traces. */
    BYTES_PER_ALLOCATION = 20,
    FEWEST_ALLOCATIONS = 16,
    MOST_RANGES = 4000,
    NONE = -1,
};

/* What many allocations have in common: all but their address and lifetime. It has no padding. */
typedef struct {
    int64_t size;
    int64_t requested;
    StackId stack;
    StackId free_stack;
    ContextId context;
    SiteId site;
    uint8_t bands[BAND_GROUPINGS];
    uint32_t is_amount;
} Kind;

typedef struct {
    Arena *arena;
    const Scene *scene;
    const Recording *recording;
    const Run *run;
    const Bands *bands;
    Excerpt excerpt;
    Sampler stops;
    Payload *payload;
    PayloadStacks stacks;
    Interner kinds;
    KeyIds addresses;
    uint32_t *address_ranks;
    IndexVec address_of_row;
    uint32_t *rows;      /* by allocation: its place among the kept ones + 1, or 0 */
    Totals *kept_change; /* by stop */
} Encoder;

static int64_t stop_of(Encoder *encoder, Moment moment) {
    if (encoder->excerpt.checkpoints.count == 0) {
        return clamp_i64((int64_t)moment - encoder->scene->device->window.first, 0,
                         (int64_t)encoder->stops.count);
    }
    return (int64_t)sampler_find(&encoder->stops, moment);
}

static uint32_t kind_id(Encoder *encoder, Kind kind, uint32_t allocation) {
    for (int grouping = 0; grouping < BAND_GROUPINGS; grouping++) {
        kind.bands[grouping] = encoder->bands[grouping].of_allocation[allocation];
    }
    size_t known = interner_count(&encoder->kinds);
    uint32_t id = intern(&encoder->kinds, &kind, sizeof kind);
    if (id < known) {
        return id;
    }
    Payload *payload = encoder->payload;
    PayloadStacks *stacks = &encoder->stacks;
    payload_put(payload, KIND_SIZE, kind.size);
    payload_put(payload, KIND_ROUNDING, kind.size - kind.requested);
    payload_put(payload, KIND_STACK, payload_stack(stacks, kind.stack, kind.site));
    payload_put(payload, KIND_FREE_STACK,
                kind.free_stack
                    ? (int64_t)payload_stack(stacks, kind.free_stack,
                                             stacks->attribution->site_of_stack[kind.free_stack])
                    : NONE);
    payload_put(payload, KIND_CONTEXT, payload_context(stacks, kind.context));
    payload_put(payload, KIND_SITE, payload_site(stacks, kind.site));
    payload_put(payload, KIND_IS_AMOUNT, kind.is_amount);
    for (size_t grouping = 0; grouping < BAND_GROUPINGS; grouping++) {
        payload_put(payload, KIND_FIRST_BAND + grouping, kind.bands[grouping]);
    }
    return id;
}

/* Whether the script can tell all about this event from the allocation that it starts or ends. */
static bool is_implied(const Encoder *encoder, Moment moment) {
    uint32_t owner = encoder->recording->owners[moment];
    return owner != NO_INDEX && encoder->rows[owner] != 0 &&
           recorded_event(encoder->recording, moment).action != ACTION_ANNOTATE;
}

static bool is_event(const Encoder *encoder, Moment moment) {
    return moment > encoder->scene->device->window.first && moment < encoder->run->workload.end;
}

/* Addresses need all 64 bits, which a script's numbers lack, so they go in a sorted table. */
static void write_addresses(Encoder *encoder) {
    const Run *run = encoder->run;
    const Excerpt *excerpt = &encoder->excerpt;
    for (uint32_t i = 0; i < excerpt->allocations.count; i++) {
        encoder->rows[excerpt->allocations.items[i]] = i + 1;
        uint64_t address = block_of(run, excerpt->allocations.items[i]).address;
        VEC_PUSH(encoder->arena, &encoder->address_of_row, key_id(&encoder->addresses, address));
    }
    for (size_t i = 0; i < excerpt->spans.count; i++) {
        key_id(&encoder->addresses,
               run->placement.spans.items[excerpt->spans.items[i]].segment.address);
    }
    for (size_t i = 0; i < excerpt->moments.count; i++) {
        Moment moment = excerpt->moments.items[i];
        if (is_event(encoder, moment) && !is_implied(encoder, moment)) {
            key_id(&encoder->addresses, recorded_event(encoder->recording, moment).address);
        }
    }
    KeyedVec sorted = keys_in_order(encoder->arena, &encoder->addresses);
    encoder->address_ranks = NEW_ARRAY(encoder->arena, uint32_t, sorted.count);
    for (uint32_t rank = 0; rank < sorted.count; rank++) {
        encoder->address_ranks[sorted.items[rank].index] = rank;
        payload_put(encoder->payload, ADDRESS_HIGH, (int64_t)(sorted.items[rank].key >> 32));
        payload_put(encoder->payload, ADDRESS_LOW, (uint32_t)sorted.items[rank].key);
    }
}

static int64_t address_rank(Encoder *encoder, uint64_t address) {
    return encoder->address_ranks[key_id(&encoder->addresses, address)];
}

static void write_block(Encoder *encoder, size_t row) {
    uint32_t index = encoder->excerpt.allocations.items[row];
    const Request *block = request_at(encoder->run, index);
    Kind kind = {
        .size = block_of(encoder->run, index).size,
        .requested = block->size,
        .stack = block->stack,
        .free_stack = freeing_stack(encoder->recording, block),
        .context = block->context,
        .site = site_of(encoder->stacks.attribution, block),
        .is_amount = block->is_amount,
    };
    int64_t born = stop_of(encoder, block->born);
    encoder->stops.hint = (size_t)born;
    int64_t freed = stop_of(encoder, block->freed);
    int64_t released = stop_of(encoder, block->released);
    payload_put(encoder->payload, BLOCK_BORN, born);
    payload_put(encoder->payload, BLOCK_LIFE, freed - born);
    payload_put(encoder->payload, BLOCK_WAIT, released - freed);
    payload_put(encoder->payload, BLOCK_KIND, kind_id(encoder, kind, index));
    payload_put(encoder->payload, BLOCK_ADDRESS,
                encoder->address_ranks[encoder->address_of_row.items[row]]);

    Totals *change = encoder->kept_change;
    change[born].allocated += kind.size;
    change[born].active += kind.size;
    change[born].requested += kind.requested;
    change[freed].allocated -= kind.size;
    change[released].active -= kind.size;
    change[released].requested -= kind.requested;
}

static void write_extra_event(Encoder *encoder, size_t stop, Moment moment) {
    Event event = recorded_event(encoder->recording, moment);
    uint32_t owner = encoder->recording->owners[moment];
    Payload *payload = encoder->payload;
    payload_put(payload, EXTRA_STOP, (int64_t)stop);
    payload_put(payload, EXTRA_SIZE, event.size);
    payload_put(payload, EXTRA_ADDRESS,
                event_has_address(encoder->recording, &event) ? address_rank(encoder, event.address)
                                                              : NONE);
    payload_put(payload, EXTRA_SITE,
                payload_site(&encoder->stacks, event_site(encoder->scene->device, moment)));
    payload_put(payload, EXTRA_CONTEXT, payload_context(&encoder->stacks, event.context));
    payload_put(payload, EXTRA_BLOCK, owner == NO_INDEX ? NONE : (int64_t)encoder->rows[owner] - 1);
}

static void write_stops(Encoder *encoder) {
    const Recording *recording = encoder->recording;
    Payload *payload = encoder->payload;
    Totals kept = {0};
    int64_t time_us = 0;
    TotalsReader reader = {.run = encoder->run};
    const Staircase *steps = &encoder->run->placement.reserved;
    const Level *reserved = steps->items;
    for (size_t stop = 0; stop < encoder->stops.count; stop++) {
        Moment moment = encoder->stops.moments[stop];
        Totals exact = totals_read(&reader, moment);
        kept.allocated += encoder->kept_change[stop].allocated;
        kept.active += encoder->kept_change[stop].active;
        kept.requested += encoder->kept_change[stop].requested;
        while (reserved != &VEC_LAST(steps) && reserved[1].moment <= moment) {
            reserved++;
        }
        if (recording->device->has_times) {
            Moment timed =
                event_of_moment(&encoder->run->workload, stop == 0 ? moment + 1 : moment);
            time_us = max_i64(time_us, recorded_event(recording, timed).time_us -
                                           recorded_event(recording, 0).time_us);
        }
        payload_put(payload, STOP_EVENT, moment);
        payload_put(payload, STOP_TIME, time_us);
        payload_put(payload, STOP_ACTION,
                    is_event(encoder, moment) ? (int64_t)recorded_event(recording, moment).action
                                              : NONE);
        payload_put(payload, STOP_MERGED_ALLOCATED, exact.allocated - kept.allocated);
        payload_put(payload, STOP_MERGED_ACTIVE,
                    exact.active - kept.active - (exact.allocated - kept.allocated));
        payload_put(payload, STOP_MERGED_REQUESTED,
                    exact.requested - kept.requested - (exact.active - kept.active));
        payload_put(payload, STOP_RESERVED, max_i64(reserved->bytes, 0));
        if (is_event(encoder, moment) && !is_implied(encoder, moment)) {
            write_extra_event(encoder, stop, moment);
        }
    }
}

static void write_spans(Encoder *encoder) {
    Interner lanes = {.arena = encoder->arena};
    JsonWriter *json = &encoder->payload->json;
    json_open(json, "lanes", '[');
    for (size_t i = 0; i < encoder->excerpt.spans.count; i++) {
        const Span *span = &encoder->run->placement.spans.items[encoder->excerpt.spans.items[i]];
        const Segment *segment = &span->segment;
        int64_t key[] = {segment->pool.graph, segment->pool.user, segment->stream, segment->small};
        size_t known = interner_count(&lanes);
        uint32_t lane = intern(&lanes, key, sizeof key);
        if (lane == known) {
            json_put_text(json, NULL, lane_name(encoder->arena, segment));
        }
        payload_put(encoder->payload, SPAN_BORN, stop_of(encoder, span->born));
        payload_put(encoder->payload, SPAN_FREED, stop_of(encoder, span->freed));
        payload_put(encoder->payload, SPAN_ADDRESS, address_rank(encoder, segment->address));
        payload_put(encoder->payload, SPAN_SIZE, segment->size);
        payload_put(encoder->payload, SPAN_LANE, lane);
    }
    json_close(json, ']');
}

static void write_remainders(Encoder *encoder) {
    const Excerpt *excerpt = &encoder->excerpt;
    for (size_t i = 0; i < excerpt->checkpoints.count; i++) {
        payload_put(encoder->payload, CHECKPOINT_STOP,
                    stop_of(encoder, excerpt->checkpoints.items[i]));
    }
    for (size_t i = 0; i < excerpt->remainders.count; i++) {
        const Remainder *remainder = &excerpt->remainders.items[i];
        const Request *example = request_at(encoder->run, remainder->example);
        Kind kind = {.site = site_of(encoder->stacks.attribution, example), .is_amount = true};
        payload_put(encoder->payload, REMAINDER_STOP, stop_of(encoder, remainder->moment));
        payload_put(encoder->payload, REMAINDER_KIND, kind_id(encoder, kind, remainder->example));
        payload_put(encoder->payload, REMAINDER_BYTES, remainder->bytes);
    }
}

static void describe_excerpt(Encoder *encoder) {
    JsonWriter *json = &encoder->payload->json;
    json_put_number(json, "peakStop", stop_of(encoder, encoder->scene->device->peak_moment));
    json_put_number(json, "focusStop", stop_of(encoder, encoder->scene->focus));
    json_put_number(json, "mergedAllocations", encoder->excerpt.merged_allocations);
    json_put_number(json, "droppedSpans", encoder->excerpt.dropped_spans);
}

static bool try_to_write(Out *out, const Scene *scene, const Bands *bands, size_t limit,
                         size_t budget) {
    Arena *arena = arena_new(out->arena);
    const Run *run = scene->device->run;
    Encoder encoder = {
        .arena = arena,
        .scene = scene,
        .recording = scene->device->recording,
        .run = run,
        .bands = bands,
        .excerpt = excerpt_new(arena, scene->device, bands, scene->axis, scene->focus, limit),
        .payload = payload_new(arena, device_columns, DEVICE_COLUMN_COUNT),
        .kinds = {.arena = arena},
        .addresses = {.arena = arena},
        .rows = NEW_ARRAY(arena, uint32_t, request_count(run)),
    };
    encoder.stops = (Sampler){encoder.excerpt.moments.items, encoder.excerpt.moments.count, 0};
    encoder.kept_change = NEW_ARRAY(arena, Totals, encoder.stops.count + 1);
    encoder.stacks = payload_stacks_new(encoder.payload, scene->device->study->attribution, limit);
    write_addresses(&encoder);
    for (size_t i = 0; i < encoder.excerpt.allocations.count; i++) {
        write_block(&encoder, i);
    }
    write_stops(&encoder);
    write_spans(&encoder);
    write_remainders(&encoder);
    payload_stacks_finish(&encoder.stacks);
    describe_excerpt(&encoder);
    device_header_write(&encoder.payload->json, scene, bands, min_size(limit, MOST_RANGES));
    bool fits = payload_write(out, encoder.payload, budget);
    arena_free(arena);
    return fits;
}

void device_payload_write(Out *out, const Scene *scene, size_t budget) {
    Arena *scratch = arena_new(out->arena);
    Bands bands[BAND_GROUPINGS];
    for (Grouping grouping = 0; grouping < BAND_GROUPINGS; grouping++) {
        bands[grouping] = grouping == scene->bands.grouping
                              ? scene->bands
                              : bands_new(scratch, &scene->holdings, grouping, scene->focus);
    }
    /* If even the least does not fit, the page stays static. */
    size_t limit = min_size(budget / BYTES_PER_ALLOCATION, MOST_ALLOCATIONS);
    while (limit >= FEWEST_ALLOCATIONS && !try_to_write(out, scene, bands, limit, budget)) {
        limit = min_size(limit, request_count(scene->device->run) * 2) / 2;
    }
    arena_free(scratch);
}
