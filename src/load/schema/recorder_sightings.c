#include "load/schema/recorder_sightings.h"

#include "load/schema/recorder_program.h"

static const Category recorded_categories[] = {CATEGORY_PARAMETER, CATEGORY_GRADIENT,
                                               CATEGORY_OPTIMIZER_STATE};

static bool is_address(Value value) {
    return value.kind == VALUE_INT || value.kind == VALUE_UNSIGNED;
}

static Category read_category(KeyDict label) {
    const char *name = store_text(label.store, key_value(label, "category"));
    for (size_t i = 0; name && i < COUNT_OF(recorded_categories); i++) {
        if (category_named(name) == recorded_categories[i]) {
            return recorded_categories[i];
        }
    }
    return CATEGORY_UNKNOWN;
}

static void read_labels(KeyDict dict, const ProgramFacts *facts, Device *device) {
    ListWalk list = key_list(dict, "labels");
    for (KeyDict item = dict; key_list_next(&list, &item);) {
        TensorLabel label = {
            .category = read_category(item),
            .module = key_module(item, "module", facts),
            .name = key_text(item, "name", NULL),
            .shape = key_shape(item),
            .holder = {.path = key_text(item, "held_by", NULL),
                       .is_bounded = key_flag(item, "is_bounded"),
                       .keeps_graph = key_flag(item, "keeps_graph"),
                       .is_traceback = key_flag(item, "is_traceback")},
            .other_views = key_ordinal(item, "other_views", MAX_SIZE),
            .is_saved = key_flag(item, "is_saved"),
        };
        VEC_PUSH(dict.arena, &device->labels, label);
    }
}

static IndexVec allocation_events(Arena *arena, const Trace *trace) {
    IndexVec events = {0};
    for (uint32_t i = 0; i < trace->count; i++) {
        if (trace_kind(trace, i)->action == ACTION_ALLOC) {
            VEC_PUSH(arena, &events, i);
        }
    }
    return events;
}

/* `blocks` has an address and the position of a label for each tensor that was seen. */
static void add_sightings(Arena *arena, Items blocks, Sighting sighting, Device *device) {
    for (size_t i = 0; i + 1 < blocks.count; i += 2) {
        Value label = blocks.items[i + 1];
        if (is_address(blocks.items[i]) && label.kind == VALUE_INT &&
            (uint64_t)label.bits < device->labels.count) {
            sighting.address = (uint64_t)blocks.items[i].bits;
            sighting.label = (uint32_t)label.bits;
            VEC_PUSH(arena, &device->sightings, sighting);
        }
    }
}

/* A look is dated by how many allocations the device had served. The history holds the last ones.
 */
static void read_looks(KeyDict dict, Device *device) {
    int64_t total = key_count(dict, "allocations");
    if (total == UNKNOWN) {
        return;
    }
    Arena *scratch = arena_new(dict.arena);
    IndexVec events = allocation_events(scratch, &device->events);
    ListWalk list = key_list(dict, "looks");
    for (KeyDict look = dict; key_list_next(&list, &look);) {
        int64_t served = key_count(look, "allocations");
        if (served != UNKNOWN && served <= total) {
            int64_t traced = (int64_t)events.count - (total - served);
            Sighting sighting = {.event = traced > 0 ? (int32_t)events.items[traced - 1] : -1,
                                 .is_stale = traced < 0};
            add_sightings(dict.arena, key_items(look, "blocks"), sighting, device);
        }
    }
    arena_free(scratch);
}

static bool is_birth(const Device *device, uint64_t address, int64_t event) {
    if (event < 0 || event >= (int64_t)device->events.count) {
        return event == -1;
    }
    Event entry = trace_event(&device->events, (size_t)event);
    return entry.action == ACTION_ALLOC && entry.address == address;
}

/* Version 1 has categories only: for the blocks of the optimizers that were gone by the end, each
 * with the event that allocated it, and for those that were in use then. */
static void read_version_1(KeyDict dict, Category category, Device *device) {
    uint32_t label = (uint32_t)device->labels.count;
    VEC_PUSH(dict.arena, &device->labels, (TensorLabel){.category = category});
    Items pairs = key_items(key_dict(dict, "held_earlier"), category_name(category));
    for (size_t i = 0; i < pairs.count; i++) {
        Items pair = store_items(dict.store, pairs.items[i]);
        if (pair.count == 2 && is_address(pair.items[0]) && pair.items[1].kind == VALUE_INT &&
            is_birth(device, (uint64_t)pair.items[0].bits, pair.items[1].bits)) {
            Sighting born = {(uint64_t)pair.items[0].bits, (int32_t)pair.items[1].bits, label};
            VEC_PUSH(dict.arena, &device->sightings, born);
        }
    }
    Items addresses = key_items(key_dict(dict, "held"), category_name(category));
    for (size_t i = 0; i < addresses.count; i++) {
        if (is_address(addresses.items[i])) {
            Sighting last = {(uint64_t)addresses.items[i].bits, (int32_t)device->events.count,
                             label};
            VEC_PUSH(dict.arena, &device->sightings, last);
        }
    }
}

void recorder_sightings_read(KeyDict dict, const ProgramFacts *facts, Device *device) {
    read_labels(dict, facts, device);
    read_looks(dict, device);
    for (size_t i = 0; i < COUNT_OF(recorded_categories); i++) {
        read_version_1(dict, recorded_categories[i], device);
    }
}
