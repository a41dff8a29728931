#include "render/payload/device_payload.h"

#include "render/payload/device_encoder.h"
#include "render/payload/device_header.h"
#include "workload/layout.h"

enum {
    /* More would make the script too slow to follow the cursor. */
    MOST_ALLOCATIONS = 240000,
    /* A first guess, from real traces. */
    BYTES_PER_ALLOCATION = 20,
    FEWEST_ALLOCATIONS = 16,
    MOST_RANGES = 4000,
};

static bool is_event(const Encoder *encoder, Moment moment) {
    return moment > encoder->device->window.first && moment < encoder->device->run->workload.end;
}

/* The kept block that an event is about, or NO_INDEX. */
static uint32_t block_of_event(const Encoder *encoder, Moment event) {
    uint32_t owner = encoder->device->recording->owners[event];
    return owner == NO_INDEX ? NO_INDEX : excerpt_row(&encoder->excerpt, owner);
}

/* The stops whose events the script cannot tell from the block that they start or end. */
static IndexVec find_extra_stops(const Encoder *encoder) {
    IndexVec extras = {0};
    for (uint32_t stop = 0; stop < encoder->stops.count; stop++) {
        Moment moment = encoder->stops.moments[stop];
        if (is_event(encoder, moment) &&
            (block_of_event(encoder, moment) == NO_INDEX ||
             recorded_event(encoder->device->recording, moment).action == ACTION_ANNOTATE)) {
            VEC_PUSH(encoder->arena, &extras, stop);
        }
    }
    return extras;
}

/* Addresses need all 64 bits, which a script's numbers lack, so they go in a sorted table. */
static void write_addresses(Encoder *encoder, const IndexVec *extra_stops) {
    const Run *run = encoder->device->run;
    const Excerpt *excerpt = &encoder->excerpt;
    for (size_t i = 0; i < excerpt->allocations.count; i++) {
        key_id(&encoder->addresses, block_of(run, excerpt->allocations.items[i]).address);
    }
    for (size_t i = 0; i < excerpt->spans.count; i++) {
        key_id(&encoder->addresses,
               run->placement.spans.items[excerpt->spans.items[i]].segment.address);
    }
    for (size_t i = 0; i < extra_stops->count; i++) {
        Moment moment = encoder->stops.moments[extra_stops->items[i]];
        key_id(&encoder->addresses, recorded_event(encoder->device->recording, moment).address);
    }
    KeyedVec sorted = keys_in_order(encoder->arena, &encoder->addresses);
    encoder->address_ranks = NEW_ARRAY(encoder->arena, uint32_t, sorted.count);
    for (uint32_t rank = 0; rank < sorted.count; rank++) {
        encoder->address_ranks[sorted.items[rank].index] = rank;
        payload_put(encoder->payload, ADDRESS_HIGH, (int64_t)(sorted.items[rank].key >> 32));
        payload_put(encoder->payload, ADDRESS_LOW, (uint32_t)sorted.items[rank].key);
    }
}

static void write_extra_event(Encoder *encoder, size_t stop) {
    const Recording *recording = encoder->device->recording;
    Moment moment = encoder->stops.moments[stop];
    Event event = recorded_event(recording, moment);
    uint32_t block = block_of_event(encoder, moment);
    Payload *payload = encoder->payload;
    payload_put(payload, EXTRA_STOP, (int64_t)stop);
    payload_put(payload, EXTRA_SIZE, event.size);
    payload_put(payload, EXTRA_ADDRESS,
                event_has_address(recording, &event) ? address_rank(encoder, event.address)
                                                     : ABSENT);
    payload_put(payload, EXTRA_SITE,
                payload_site(&encoder->stacks, event_site(encoder->device, moment)));
    payload_put(payload, EXTRA_CONTEXT, payload_context(&encoder->stacks, event.context));
    payload_put(payload, EXTRA_BLOCK, block == NO_INDEX ? ABSENT : (int64_t)block);
}

static void write_stop_events(Encoder *encoder) {
    const Recording *recording = encoder->device->recording;
    int64_t time = 0;
    for (size_t stop = 0; stop < encoder->stops.count; stop++) {
        Moment moment = encoder->stops.moments[stop];
        if (recording->device->has_times) {
            /* The start takes the time of the first event. */
            Moment timed = (Moment)min_i64(moment + (stop == 0), recording->run.workload.end - 1);
            time = max_i64(time, time_of_event(recording, timed));
        }
        payload_put(encoder->payload, STOP_EVENT, moment);
        payload_put(encoder->payload, STOP_TIME, time);
        payload_put(encoder->payload, STOP_ACTION,
                    is_event(encoder, moment) ? (int64_t)recorded_event(recording, moment).action
                                              : ABSENT);
    }
}

/* Each measure is stored as what the kept blocks leave unexplained, which is mostly nothing. */
static void write_stop_totals(Encoder *encoder) {
    const Run *run = encoder->device->run;
    Payload *payload = encoder->payload;
    Totals kept = {0};
    TotalsReader reader = {.run = run};
    const Staircase *steps = &run->placement.reserved;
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
        payload_put(payload, STOP_MERGED_ALLOCATED, exact.allocated - kept.allocated);
        payload_put(payload, STOP_MERGED_ACTIVE,
                    exact.active - kept.active - (exact.allocated - kept.allocated));
        payload_put(payload, STOP_MERGED_REQUESTED,
                    exact.requested - kept.requested - (exact.active - kept.active));
        payload_put(payload, STOP_RESERVED, max_i64(reserved->bytes, 0));
    }
}

/* The highest totals from each stop that is followed by skipped events up to the next stop. */
static void write_gaps(Encoder *encoder) {
    for (size_t stop = 0; stop + 1 < encoder->stops.count; stop++) {
        Window gap = {encoder->stops.moments[stop], encoder->stops.moments[stop + 1] - 1};
        if (gap.last > gap.first) {
            Measures highest = run_peaks(encoder->device->run, gap);
            payload_put(encoder->payload, GAP_STOP, (int64_t)stop);
            payload_put(encoder->payload, GAP_ALLOCATED, highest.bytes[MEASURE_ALLOCATED]);
            payload_put(encoder->payload, GAP_RESERVED,
                        max_i64(highest.bytes[MEASURE_RESERVED], 0));
        }
    }
}

static void write_spans(Encoder *encoder) {
    Interner lanes = {.arena = encoder->arena};
    JsonWriter *json = &encoder->payload->json;
    const SpanVec *spans = &encoder->device->run->placement.spans;
    json_open(json, "lanes", '[');
    for (size_t i = 0; i < encoder->excerpt.spans.count; i++) {
        const Span *span = &spans->items[encoder->excerpt.spans.items[i]];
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

static void describe_excerpt(Encoder *encoder, Moment focus) {
    JsonWriter *json = &encoder->payload->json;
    json_put_number(json, "peakStop", stop_of(encoder, encoder->device->peak_moment));
    json_put_number(json, "focusStop", stop_of(encoder, focus));
    json_put_number(json, "mergedAllocations", encoder->excerpt.merged.allocations);
    json_put_bool(json, "mergedInPart", encoder->excerpt.merged.is_partial);
    json_put_number(json, "droppedSpans", encoder->excerpt.dropped_spans);
}

static bool try_to_write(Out *out, const Scene *scene, size_t limit, size_t budget) {
    Arena *arena = arena_new(out->arena);
    const DeviceStudy *device = scene->device;
    Encoder encoder = {
        .arena = arena,
        .device = device,
        .bands = scene->all_bands,
        .excerpt = excerpt_new(arena, device, scene->all_bands, scene->axis, scene->focus, limit),
        .payload = payload_new(arena, device_columns, DEVICE_COLUMN_COUNT),
        .kinds = {.arena = arena},
        .addresses = {.arena = arena},
        .module_limit = limit,
    };
    encoder.stops = (Sampler){encoder.excerpt.moments.items, encoder.excerpt.moments.count, 0};
    encoder.kept_change = NEW_ARRAY(arena, Totals, encoder.stops.count + 1);
    encoder.stacks = payload_stacks_new(encoder.payload, device->study->attribution, limit);
    IndexVec extra_stops = find_extra_stops(&encoder);
    write_addresses(&encoder, &extra_stops);
    device_blocks_write(&encoder);
    write_stop_events(&encoder);
    write_stop_totals(&encoder);
    for (size_t i = 0; i < extra_stops.count; i++) {
        write_extra_event(&encoder, extra_stops.items[i]);
    }
    write_gaps(&encoder);
    write_spans(&encoder);
    device_periods_write(&encoder);
    device_forecasts_write(&encoder);
    device_completion_write(&encoder);
    device_modules_write(&encoder);
    device_tensors_write(&encoder);
    payload_stacks_finish(&encoder.stacks, out->sources);
    describe_excerpt(&encoder, scene->focus);
    device_header_write(&encoder.payload->json, scene, min_size(limit, MOST_RANGES));
    bool fits = payload_write(out, encoder.payload, budget);
    arena_free(arena);
    return fits;
}

void device_payload_write(Out *out, const Scene *scene, size_t budget) {
    /* If even the least does not fit, the page stays static. */
    size_t limit = min_size(budget / BYTES_PER_ALLOCATION, MOST_ALLOCATIONS);
    while (limit >= FEWEST_ALLOCATIONS && !try_to_write(out, scene, limit, budget)) {
        limit = min_size(limit, request_count(scene->device->run) * 2) / 2;
    }
}
