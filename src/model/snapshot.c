#include "model/snapshot.h"

#include <inttypes.h>
#include <string.h>

Snapshot *snapshot_new(Arena *arena) {
    Snapshot *snapshot = NEW(arena, Snapshot);
    snapshot->arena = arena;
    snapshot->path = "";
    symbols_init(&snapshot->symbols, arena);
    return snapshot;
}

Device *snapshot_device(Snapshot *snapshot, int64_t number) {
    if (number < HOST_DEVICE || number >= MAX_DEVICES) {
        fail(STATUS_BAD_INPUT, "device %" PRId64 " is outside the limit of 4,096 devices", number);
    }
    size_t low = 0;
    size_t high = snapshot->devices.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (snapshot->devices.items[middle].number < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == snapshot->devices.count || snapshot->devices.items[low].number != number) {
        VEC_RESERVE(snapshot->arena, &snapshot->devices, 1);
        Device *place = &snapshot->devices.items[low];
        memmove(place + 1, place, (snapshot->devices.count++ - low) * sizeof *place);
        *place = (Device){.number = (int)number};
    }
    return &snapshot->devices.items[low];
}

const char *device_name(Arena *arena, int number) {
    return number == HOST_DEVICE ? "the host" : arena_printf(arena, "device %d", number);
}
