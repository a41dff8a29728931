#include "load/schema/recorder_key.h"

#include "base/text.h"
#include "load/schema/recorder_process.h"

static const Category held_categories[] = {CATEGORY_PARAMETER, CATEGORY_GRADIENT,
                                           CATEGORY_OPTIMIZER_STATE};

static Items list_at(Store *store, Value dict, const char *key) {
    Value list = store_lookup(store, dict, key);
    Items items = list.kind == VALUE_LIST ? store_items(store, list) : (Items){0};
    store_spend(store, items.count, key);
    return items;
}

static int64_t count_at(const Store *store, Value dict, const char *key) {
    Value value = store_lookup(store, dict, key);
    bool is_count = value.kind == VALUE_INT && value.bits >= 0 && value.bits <= MAX_SIZE;
    return is_count ? value.bits : UNKNOWN;
}

static const char *text_at(Arena *arena, const Store *store, Value dict, const char *key) {
    const char *text = store_text(store, store_lookup(store, dict, key));
    return text && *text ? arena_copy_text(arena, text) : NULL;
}

static bool is_address(Value value) {
    return value.kind == VALUE_INT || value.kind == VALUE_UNSIGNED;
}

static void read_held(Arena *arena, Store *store, Value lists, Category category, Device *device) {
    Items addresses = list_at(store, lists, category_name(category));
    for (size_t i = 0; i < addresses.count; i++) {
        if (is_address(addresses.items[i])) {
            VEC_PUSH(arena, &device->held,
                     (HeldBlock){(uint64_t)addresses.items[i].bits, category});
        }
    }
}

static bool is_birth(const Device *device, uint64_t address, int64_t event) {
    if (event < 0 || event >= (int64_t)device->events.count) {
        return event == -1;
    }
    Event entry = trace_event(&device->events, (size_t)event);
    return entry.action == ACTION_ALLOC && entry.address == address;
}

static void read_held_earlier(Arena *arena, Store *store, Value lists, Category category,
                              Device *device) {
    Items pairs = list_at(store, lists, category_name(category));
    for (size_t i = 0; i < pairs.count; i++) {
        Items pair = store_items(store, pairs.items[i]);
        if (pair.count == 2 && is_address(pair.items[0]) && pair.items[1].kind == VALUE_INT &&
            is_birth(device, (uint64_t)pair.items[0].bits, pair.items[1].bits)) {
            EarlierBlock block = {{(uint64_t)pair.items[0].bits, category},
                                  (int32_t)pair.items[1].bits};
            VEC_PUSH(arena, &device->held_earlier, block);
        }
    }
}

static void read_device(Arena *arena, Store *store, Value dict, Device *device) {
    device->has_facts = true;
    device->facts = (DeviceFacts){
        .name = text_at(arena, store, dict, "device_name"),
        .total_memory = count_at(store, dict, "total_memory"),
        .peak_allocated = count_at(store, dict, "peak_allocated"),
        .peak_reserved = count_at(store, dict, "peak_reserved"),
        .ooms = count_at(store, dict, "ooms"),
    };
    for (size_t i = 0; i < COUNT_OF(held_categories); i++) {
        read_held(arena, store, store_lookup(store, dict, "held"), held_categories[i], device);
        read_held_earlier(arena, store, store_lookup(store, dict, "held_earlier"),
                          held_categories[i], device);
    }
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
    if (count_at(store, added, "version") < 1) {
        return;
    }
    Arena *arena = snapshot->arena;
    Value went_on = store_lookup(store, added, "went_on");
    snapshot->recorder = (RecorderFacts){
        .torch_version = text_at(arena, store, added, "torch_version"),
        .max_entries = max_i64(count_at(store, added, "max_entries"), 0),
        .went_on = went_on.kind == VALUE_BOOL && went_on.bits != 0,
    };
    recorder_process_read(store, added, snapshot);
    ListWalk devices = list_walk(store, store_lookup(store, added, "devices"));
    Value dict;
    for (size_t i = 0; i < MAX_DEVICES && list_next(&devices, &dict); i++) {
        Device *device = known_device(snapshot, count_at(store, dict, "device"));
        if (device && !device->has_facts) {
            read_device(arena, store, dict, device);
        }
    }
}
