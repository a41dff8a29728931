#include "replay/recording.h"

#include "replay/stages.h"
#include "workload/span_edges.h"

static void add_up_reserved(Arena *arena, Placement *placement) {
    Arena *scratch = arena_new(arena);
    KeyedVec edges = span_edges(scratch, &placement->spans);
    int64_t reserved = 0;
    staircase_set(arena, &placement->reserved, START, 0);
    for (size_t i = 0; i < edges.count; i++) {
        Keyed edge = edges.items[i];
        int64_t size = placement->spans.items[edge.index].segment.size;
        reserved = span_edge_opens(edge) ? add_checked(reserved, size) : reserved - size;
        staircase_set(arena, &placement->reserved, span_edge_moment(edge), reserved);
    }
    arena_free(scratch);
}

static void replay_snapshot(Replay *replay) {
    Recording *recording = replay->recording;
    bool is_allocator = recording->snapshot->tells.allocator;
    recording->has_addresses = true;
    recording->run.knows[MEASURE_ACTIVE] = true;
    recording->run.knows[MEASURE_REQUESTED] = true;
    recording->run.knows[MEASURE_RESERVED] = is_allocator;

    Addresses addresses = replay_lifetimes(replay);
    replay_sightings(replay);
    if (is_allocator) {
        replay_spans(replay);
    }
    add_up_reserved(replay->arena, &recording->run.placement);
    /* Pinned memory is traced with its final sizes, and a profile has no rounding. */
    if (is_allocator && recording->device->number != HOST_DEVICE) {
        replay_block_sizes(replay, &addresses);
        replay_flushes(replay);
    }
}

Recording *recording_replay(Arena *arena, const Snapshot *snapshot, const Device *device) {
    Recording *recording = NEW(arena, Recording);
    recording->snapshot = snapshot;
    recording->device = device;
    recording->settings = settings_recorded(arena, snapshot, device);
    recording->owners = NEW_ARRAY(arena, uint32_t, device->events.count);
    recording->run.workload.end = (Moment)device->events.count;
    recording->run.knows[MEASURE_ALLOCATED] = true;
    Replay replay = replay_begin(arena, recording);
    if (snapshot->tells.final_blocks) {
        replay_snapshot(&replay);
    } else {
        replay_ledger(&replay);
    }
    replay_failures(&replay);
    arena_free(replay.scratch);
    run_add_up(arena, &recording->run);
    return recording;
}

Moment moment_before(const Recording *recording, int64_t time_us) {
    Moment low = 0;
    Moment high = recording->run.workload.end;
    while (low < high) {
        Moment middle = low + (high - low) / 2;
        if (recorded_event(recording, middle).time_us < time_us) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low - 1;
}

StackId freeing_stack(const Recording *recording, const Request *request) {
    if (request->freed == START || request->freed >= recording->run.workload.end) {
        return 0;
    }
    Event event = recorded_event(recording, request->freed);
    return event.action == ACTION_ALLOC ? 0 : event.stack;
}
