#include "model/snapshot.h"

#include "base/search.h"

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
    size_t position = COUNT_BELOW(&snapshot->devices, number, number);
    if (position == snapshot->devices.count || snapshot->devices.items[position].number != number) {
        VEC_RESERVE(snapshot->arena, &snapshot->devices, 1);
        Device *place = &snapshot->devices.items[position];
        memmove(place + 1, place, (snapshot->devices.count++ - position) * sizeof *place);
        *place = (Device){.number = (int)number};
    }
    return &snapshot->devices.items[position];
}

const char *device_name(Arena *arena, int number) {
    return number == HOST_DEVICE ? "the host" : arena_printf(arena, "device %d", number);
}
