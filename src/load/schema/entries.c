#include "load/schema/entries.h"

#include "base/hash.h"
#include "load/schema/fields.h"

enum { FIRST_SLOT_COUNT = 64, SLOTS_PER_KIND = 4 };

bool has_action(Items pairs) {
    bool found = false;
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        Value key = pairs.items[i];
        if (key.kind == VALUE_STRING && key.bits == KEY_SEGMENTS) {
            return false; /* a root, whatever keys a user has added to it */
        }
        found |= key.kind == VALUE_STRING && key.bits == KEY_ACTION &&
                 pairs.items[i + 1].kind == VALUE_STRING;
    }
    return found;
}

/* Where a key comes twice, Fields has the value of the last. */
static void cut_hole(Value *pairs, size_t count, Word key, Hole hole) {
    for (size_t end = count; end >= 2; end -= 2) {
        if (pairs[end - 2].kind == VALUE_STRING && pairs[end - 2].bits == key &&
            pairs[end - 1].kind != VALUE_NONE) {
            pairs[end - 1] = make_value(VALUE_HOLE, hole);
            return;
        }
    }
}

/* A value that is unfit for an event stays in the form, where placing it finds the fault. */
EntryParts entry_take_apart(Value *pairs, size_t count) {
    Fields fields;
    fields_gather(&fields, (Items){pairs, count});
    EntryParts parts = {.time_us = field_time(&fields, KEY_TIME_US)};
    if (parts.time_us != UNKNOWN && fields.values[KEY_TIME_US].kind == VALUE_INT) {
        cut_hole(pairs, count, KEY_TIME_US, HOLE_TIME);
    }
    Value address = field_value(&fields, KEY_ADDR);
    if (field_string(&fields, KEY_ACTION) == WORD_FIRST_ACTION + ACTION_OOM) {
        int64_t device_free = field_size(&fields, KEY_DEVICE_FREE, UNKNOWN);
        parts.address = (uint64_t)device_free;
        if (device_free != UNKNOWN) {
            cut_hole(pairs, count, KEY_DEVICE_FREE, HOLE_ADDRESS);
        }
    } else if (address.kind == VALUE_INT || address.kind == VALUE_UNSIGNED) {
        parts.address = (uint64_t)address.bits;
        cut_hole(pairs, count, KEY_ADDR,
                 address.kind == VALUE_INT ? HOLE_ADDRESS : HOLE_HIGH_ADDRESS);
    }
    if (field_value(&fields, KEY_SIZE).kind == VALUE_INT) {
        parts.kind.size = fields.values[KEY_SIZE].bits;
        cut_hole(pairs, count, KEY_SIZE, HOLE_SIZE);
    }
    if (pack_frames(field_value(&fields, KEY_FRAMES), &parts.kind.frames)) {
        cut_hole(pairs, count, KEY_FRAMES, HOLE_FRAMES);
    }
    return parts;
}

static inline bool kind_equal(const EntryKind *left, const EntryKind *right) {
    return left->size == right->size && left->frames == right->frames && left->form == right->form;
}

static inline uint32_t *find_kind_slot(const Entries *entries, const EntryKind *kind) {
    size_t mask = entries->kind_slot_count - 1;
    uint64_t hash = hash_mix(hash_mix(0, (uint64_t)kind->size), pair_key(kind->form, kind->frames));
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &entries->kind_slots[at];
        if (*slot == 0 || kind_equal(&entries->kinds.items[*slot - 1], kind)) {
            return slot;
        }
    }
}

static void grow_kind_slots(Entries *entries) {
    size_t count = entries->kind_slot_count ? entries->kind_slot_count * 2 : FIRST_SLOT_COUNT;
    entries->kind_slots =
        arena_resize(entries->arena, entries->kind_slots, count, sizeof(uint32_t));
    entries->kind_slot_count = count;
    memset(entries->kind_slots, 0, count * sizeof(uint32_t));
    for (uint32_t id = 0; id < entries->kinds.count; id++) {
        *find_kind_slot(entries, &entries->kinds.items[id]) = id + 1;
    }
}

static inline uint32_t kind_id(Entries *entries, const EntryKind *kind) {
    uint32_t *slot = find_kind_slot(entries, kind);
    if (*slot == 0) {
        VEC_PUSH(entries->arena, &entries->kinds, *kind);
        *slot = (uint32_t)entries->kinds.count;
    }
    return *slot - 1;
}

void entries_add(Entries *entries, const EntryParts *parts, size_t count) {
    if (count == 0) {
        return;
    }
    if (entries->packed.count + count >= UINT32_MAX) {
        fail(STATUS_BAD_INPUT, "passes the limit of 2^32 trace entries in one file");
    }
    while ((entries->kinds.count + count) * SLOTS_PER_KIND > entries->kind_slot_count) {
        grow_kind_slots(entries);
    }
    VEC_RESERVE(entries->packed_arena, &entries->packed, count);
    StoredEvent *added = entries->packed.items + entries->packed.count;
    for (size_t i = 0; i < count; i++) {
        added[i] = (StoredEvent){parts[i].time_us, key_id(&entries->addresses, parts[i].address),
                                 kind_id(entries, &parts[i].kind)};
    }
    entries->packed.count += count;
}

EntryParts entry_parts(const Entries *entries, size_t index) {
    const StoredEvent *entry = &entries->packed.items[index];
    return (EntryParts){*entry_kind(entries, index), entries->addresses.keys.items[entry->address],
                        entry->time_us};
}

Value entry_part(const Entries *entries, size_t index, Hole hole) {
    EntryParts parts = entry_parts(entries, index);
    uint32_t frames = parts.kind.frames;
    switch (hole) {
    case HOLE_TIME:
        return make_value(VALUE_INT, parts.time_us);
    case HOLE_SIZE:
        return make_value(VALUE_INT, parts.kind.size);
    case HOLE_FRAMES:
        return frames == NO_FRAMES ? EMPTY_LIST : make_value(VALUE_DICTS, frames - 1);
    default:
        return make_value(hole == HOLE_ADDRESS ? VALUE_INT : VALUE_UNSIGNED,
                          (int64_t)parts.address);
    }
}
