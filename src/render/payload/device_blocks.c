#include "render/payload/device_encoder.h"

/* What many allocations have in common: all but their address and lifetime. It has no padding. */
typedef struct {
    int64_t size;
    int64_t requested;
    Likeness likeness;
    uint32_t is_amount;
} Kind;

static uint32_t kind_id(Encoder *encoder, Kind kind) {
    size_t known = interner_count(&encoder->kinds);
    uint32_t id = intern(&encoder->kinds, &kind, sizeof kind);
    if (id < known) {
        return id;
    }
    Payload *payload = encoder->payload;
    PayloadStacks *stacks = &encoder->stacks;
    Likeness likeness = kind.likeness;
    SiteId freeing_site = stacks->attribution->site_of_stack[likeness.free_stack];
    payload_put(payload, KIND_SIZE, kind.size);
    payload_put(payload, KIND_ROUNDING, kind.size - kind.requested);
    payload_put(payload, KIND_STACK, payload_stack(stacks, likeness.stack, likeness.site));
    payload_put(payload, KIND_FREE_STACK,
                likeness.free_stack
                    ? (int64_t)payload_stack(stacks, likeness.free_stack, freeing_site)
                    : ABSENT);
    payload_put(payload, KIND_CONTEXT, payload_context(stacks, likeness.context));
    payload_put(payload, KIND_SITE, payload_site(stacks, likeness.site));
    payload_put(payload, KIND_MODULE, listed_module(encoder, likeness.module));
    payload_put(payload, KIND_IS_AMOUNT, kind.is_amount);
    payload_put(payload, KIND_FORECASTS, likeness.forecasts);
    for (size_t grouping = 0; grouping < BAND_GROUPINGS; grouping++) {
        payload_put(payload, KIND_FIRST_BAND + grouping, likeness.bands[grouping]);
    }
    return id;
}

static int64_t moments_until(Moment from, Moment to) {
    return to == NEVER ? ABSENT : (int64_t)to - from;
}

static void count_as_kept(Encoder *encoder, const Request *request, int64_t size) {
    encoder->stops.hint = (size_t)stop_of(encoder, request->born);
    Totals *born = &encoder->kept_change[encoder->stops.hint];
    Totals *released = &encoder->kept_change[stop_of(encoder, request->released)];
    born->allocated += size;
    born->active += size;
    born->requested += request->size;
    encoder->kept_change[stop_of(encoder, request->freed)].allocated -= size;
    released->active -= size;
    released->requested -= request->size;
}

static void write_block(Encoder *encoder, uint32_t index) {
    const Request *request = request_at(encoder->device->run, index);
    Placed block = block_of(encoder->device->run, index);
    Kind kind = {block.size, request->size,
                 likeness_of(encoder->device, encoder->bands, &encoder->excerpt.forecasts, index),
                 request->is_amount};
    Payload *payload = encoder->payload;
    payload_put(payload, BLOCK_BORN, request->born);
    payload_put(payload, BLOCK_LIFE, moments_until(request->born, request->freed));
    payload_put(payload, BLOCK_WAIT, moments_until(request->freed, request->released));
    payload_put(payload, BLOCK_KIND, kind_id(encoder, kind));
    payload_put(payload, BLOCK_ADDRESS, address_rank(encoder, block.address));
    count_as_kept(encoder, request, block.size);
}

static int64_t checkpoint_stop(Encoder *encoder, size_t checkpoint) {
    const MomentVec *checkpoints = &encoder->excerpt.checkpoints;
    return stop_of(encoder,
                   checkpoint < checkpoints->count ? checkpoints->items[checkpoint] : NEVER);
}

static void write_merged(Encoder *encoder) {
    const Merged *merged = &encoder->excerpt.merged;
    Payload *payload = encoder->payload;
    for (size_t i = 0; i < merged->families.count; i++) {
        Kind kind = {.likeness = merged->families.items[i].likeness, .is_amount = true};
        payload_put(payload, FAMILY_KIND, kind_id(encoder, kind));
        payload_put(payload, FAMILY_COUNT, merged->families.items[i].count);
    }
    for (size_t i = 0; i < merged->bundles.count; i++) {
        const Bundle *bundle = &merged->bundles.items[i];
        int64_t born = checkpoint_stop(encoder, bundle->first);
        encoder->stops.hint = (size_t)born;
        payload_put(payload, BUNDLE_BORN, born);
        payload_put(payload, BUNDLE_LIFE, checkpoint_stop(encoder, bundle->end) - born);
        payload_put(payload, BUNDLE_FAMILY, bundle->family);
        payload_put(payload, BUNDLE_BYTES, bundle->bytes);
        payload_put(payload, BUNDLE_COUNT, bundle->count);
    }
}

static void write_failure(Encoder *encoder, const Oom *oom, int64_t stop) {
    Event event = recorded_event(encoder->device->recording, (Moment)oom->event);
    Likeness likeness = {event.stack, .context = event.context,
                         .site = event_site(encoder->device, (Moment)oom->event),
                         .module =
                             encoder->device->study->attribution->module_of_stack[event.stack]};
    Payload *payload = encoder->payload;
    payload_put(payload, FAILURE_STOP, stop);
    payload_put(payload, FAILURE_KIND, kind_id(encoder, (Kind){oom->size, oom->size, likeness}));
    payload_put(payload, FAILURE_DEVICE_FREE, max_i64(oom->device_free, ABSENT));
    payload_put(payload, FAILURE_CACHED_FREE, max_i64(oom->cached_free, ABSENT));
    payload_put(payload, FAILURE_LARGEST_FREE, max_i64(oom->largest_free_block, ABSENT));
    payload_put(payload, FAILURE_CAUSE, oom->cause);
}

void device_blocks_write(Encoder *encoder) {
    for (size_t i = 0; i < encoder->excerpt.allocations.count; i++) {
        write_block(encoder, encoder->excerpt.allocations.items[i]);
    }
    write_merged(encoder);
    const OomVec *ooms = &encoder->device->summary->ooms;
    for (size_t i = 0; i < ooms->count; i++) {
        int64_t stop = stop_of(encoder, (Moment)ooms->items[i].event);
        if (encoder->stops.moments[stop] == ooms->items[i].event) {
            write_failure(encoder, &ooms->items[i], stop);
        }
    }
}
