/* A dict with an "action" is most likely one of millions of trace entries, so it is packed into 16
 * bytes. It may just as well be the user's own, so nothing of it is lost.
 *
 * Its address, time, size and frames are taken out and leave holes. The rest is its form, a dict
 * that a whole trace shares with few others. Form, size and frames together are its kind. */
#ifndef SNAPVIZ_LOAD_SCHEMA_ENTRIES_H
#define SNAPVIZ_LOAD_SCHEMA_ENTRIES_H

#include "base/key_ids.h"
#include "load/schema/value.h"
#include "model/trace.h"

typedef enum {
    HOLE_ADDRESS, /* of an OOM, the device's free bytes */
    HOLE_TIME,
    HOLE_SIZE,
    HOLE_FRAMES,
    HOLE_HIGH_ADDRESS, /* a VALUE_UNSIGNED */
    NO_HOLE,
} Hole;

enum { NO_FRAMES = 0 };

typedef struct {
    int64_t size;
    uint32_t frames; /* one more than the id of a VALUE_DICTS, or NO_FRAMES for an empty list */
    uint32_t form;   /* the id of a VALUE_DICT */
} EntryKind;

/* The address and the time are what the event gets if the dict turns out to be one. */
typedef struct {
    EntryKind kind;
    uint64_t address;
    int64_t time_us;
} EntryParts;

typedef struct {
    Arena *arena;
    Arena *packed_arena;     /* goes to the snapshots, so that a trace can stay where it is */
    VEC(StoredEvent) packed; /* with ids in the two tables here, until they are placed */
    KeyIds addresses;
    VEC(EntryKind) kinds;
    uint32_t *kind_slots; /* id + 1, or 0 when empty */
    size_t kind_slot_count;
} Entries;

/* Whether these pairs are to be packed. */
bool has_action(Items pairs);
/* Cuts the holes into `pairs`, which then are the form, and returns all parts but the form's id. */
EntryParts entry_take_apart(Value *pairs, size_t count);
void entries_add(Entries *entries, const EntryParts *parts, size_t count);
EntryParts entry_parts(const Entries *entries, size_t index);
/* What was in a hole of the entry at `index`. */
Value entry_part(const Entries *entries, size_t index, Hole hole);

static inline const EntryKind *entry_kind(const Entries *entries, size_t index) {
    return &entries->kinds.items[entries->packed.items[index].kind];
}

/* Whether `frames` fits the hole for frames, and if so as what. */
static inline bool pack_frames(Value frames, uint32_t *packed) {
    *packed = frames.kind == VALUE_DICTS ? (uint32_t)frames.bits + 1 : NO_FRAMES;
    return frames.kind == VALUE_DICTS || is_empty_list(frames);
}

#endif
