#include "findings/idle_memory.h"

#include "program/stacks/site_totals.h"

/* A forward pass, a backward pass and a side stream or two have one each as a matter of course. */
enum { FEWEST_STREAMS_WITH_WORKSPACES = 5 };

static Moment moment_of_most_active(const DeviceStudy *device) {
    TotalsReader reader = {.run = device->run};
    Moment moment = device->window.first;
    while (totals_read(&reader, moment).active < device->summary->peak.bytes[MEASURE_ACTIVE]) {
        moment++;
    }
    return moment;
}

static void add_waiting(Arena *arena, const DeviceStudy *device, FindingVec *findings) {
    const int64_t *peaks = device->summary->peak.bytes;
    if (peaks[MEASURE_ACTIVE] == UNKNOWN || peaks[MEASURE_ACTIVE] - peaks[MEASURE_ALLOCATED] <
                                                max_i64(peaks[MEASURE_ALLOCATED] / 20, 64 * MIB)) {
        return;
    }
    Finding finding = {FINDING_WAITING, .moment = moment_of_most_active(device)};
    SiteTally tally = site_tally_new(arena, device->study->attribution);
    for (size_t i = 0; i < request_count(device->run); i++) {
        const Request *request = request_at(device->run, i);
        if (is_active_at(request, finding.moment) && !is_allocated_at(request, finding.moment)) {
            site_tally_add(&tally, site_of(tally.attribution, request),
                           block_of(device->run, i).size);
            finding.bytes += block_of(device->run, i).size;
        }
    }
    finding.site = site_tally_finish(&tally).items[0].site;
    VEC_PUSH(arena, findings, finding);
}

static IdleEvidence sort_free_bytes(Arena *arena, const Layout *layout) {
    IdleEvidence idle = {0};
    Interner pools = {.arena = arena};
    KeyIds pool_streams = {.arena = arena};
    KeyIds streams = {.arena = arena};
    for (size_t i = 0; i < layout->lanes.count; i++) {
        const Lane *lane = &layout->lanes.items[i];
        const Segment *segment = &lane->segments->segment;
        if (lane->usage.free == 0) {
            continue;
        }
        if (pool_is_private(segment->pool)) {
            idle.in_private_pools += lane->usage.free;
            intern(&pools, &segment->pool, sizeof segment->pool);
            key_id(&pool_streams, (uint64_t)segment->stream);
        } else if (key_id(&streams, (uint64_t)segment->stream) > 0) {
            idle.on_other_streams += lane->usage.free;
        }
    }
    idle.pools = (int64_t)interner_count(&pools);
    idle.pool_streams = (int64_t)pool_streams.keys.count;
    idle.streams = (int64_t)streams.keys.count;
    return idle;
}

static void add_idle_cache(Arena *arena, const DeviceStudy *device, FindingVec *findings) {
    const int64_t *peaks = device->summary->peak.bytes;
    int64_t reserved = peaks[MEASURE_RESERVED];
    int64_t in_use = max_i64(peaks[MEASURE_ACTIVE], peaks[MEASURE_ALLOCATED]);
    if (reserved == UNKNOWN || reserved - in_use < max_i64(reserved / 4, 512 * MIB)) {
        return;
    }
    Finding finding = {FINDING_CACHE, .bytes = reserved - in_use, .idle = {0}};
    finding.moment =
        run_reserved(device->run, device->window.last) == reserved
            ? device->window.last
            : staircase_highest(&device->run->placement.reserved, device->window).moment;
    if (device->study->snapshot->tells.allocator) {
        Arena *scratch = arena_new(arena);
        Layout layout = layout_at(scratch, device->run, finding.moment);
        finding.idle = sort_free_bytes(scratch, &layout);
        arena_free(scratch);
    }
    VEC_PUSH(arena, findings, finding);
}

static void add_workspaces(Arena *arena, const DeviceStudy *device, FindingVec *findings) {
    const Run *run = device->run;
    if (run->workload.routes.count < FEWEST_STREAMS_WITH_WORKSPACES) {
        return;
    }
    KeyIds streams = {.arena = arena};
    Finding finding = {FINDING_WORKSPACES, .moment = device->window.last};
    for (size_t i = 0; i < request_count(run); i++) {
        const Request *request = request_at(run, i);
        if (device->account.tensors.categories[i] == CATEGORY_WORKSPACE &&
            is_allocated_at(request, finding.moment)) {
            key_id(&streams, (uint64_t)run->workload.routes.items[request->route].stream);
            finding.bytes += block_of(run, i).size;
            finding.site =
                site_at(device->study->attribution, site_of(device->study->attribution, request));
        }
    }
    finding.count = (int64_t)streams.keys.count;
    if (finding.count >= FEWEST_STREAMS_WITH_WORKSPACES &&
        finding.bytes >= device->summary->peak.bytes[MEASURE_ALLOCATED] / 100) {
        VEC_PUSH(arena, findings, finding);
    }
}

void find_idle_memory(Arena *arena, const DeviceStudy *device, FindingVec *findings) {
    add_waiting(arena, device, findings);
    add_workspaces(arena, device, findings);
    add_idle_cache(arena, device, findings);
}
