#include "load/schema/recorder_key.h"

#include "load/schema/recorder_process.h"
#include "load/schema/recorder_program.h"
#include "load/schema/recorder_sightings.h"

static void read_device(KeyDict dict, const ProgramFacts *facts, Device *device) {
    device->has_facts = true;
    device->facts = (DeviceFacts){
        .name = key_text(dict, "device_name", NULL),
        .total_memory = key_count(dict, "total_memory"),
        .peak_allocated = key_count(dict, "peak_allocated"),
        .peak_reserved = key_count(dict, "peak_reserved"),
        .ooms = key_count(dict, "ooms"),
        .outside = key_count(dict, "outside"),
    };
    recorder_sightings_read(dict, facts, device);
}

/* Facts about a device that holds nothing do not bring it into being. */
static Device *known_device(Snapshot *snapshot, int64_t number) {
    for (size_t i = 0; i < snapshot->devices.count && number != UNKNOWN; i++) {
        if (snapshot->devices.items[i].number == number) {
            return &snapshot->devices.items[i];
        }
    }
    return NULL;
}

void recorder_key_read(Store *store, Value added, Snapshot *snapshot) {
    KeyDict key = {snapshot->arena, store, added};
    if (key_count(key, "version") < 1) {
        return;
    }
    snapshot->recorder = (RecorderFacts){
        .torch_version = key_text(key, "torch_version", NULL),
        .max_entries = max_i64(key_count(key, "max_entries"), 0),
        .went_on = key_flag(key, "went_on"),
    };
    recorder_process_read(store, added, snapshot);
    snapshot->facts = recorder_program_read(key);
    ListWalk devices = key_list(key, "devices");
    KeyDict dict = key;
    for (size_t i = 0; i < MAX_DEVICES && key_list_next(&devices, &dict); i++) {
        Device *device = known_device(snapshot, key_count(dict, "device"));
        if (device && !device->has_facts) {
            read_device(dict, &snapshot->facts, device);
        }
    }
}
