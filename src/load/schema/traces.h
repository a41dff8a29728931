/* Turns lists of packed entries into traces. Each device has tables of its own, so the entries' ids
 * change; where no other trace has the same entries, that is done in place. */
#ifndef SNAPVIZ_LOAD_SCHEMA_TRACES_H
#define SNAPVIZ_LOAD_SCHEMA_TRACES_H

#include "load/schema/id_map.h"
#include "load/schema/store.h"

/* Entries whose ids are still the store's, and those ids in the order of the trace's tables. */
typedef struct {
    StoredEvent *events;
    size_t count;
    IndexVec addresses;
    IndexVec kinds;
} Renumbering;

typedef struct {
    Store *store;
    IdMap addresses; /* of the trace being made */
    IdMap kinds;
    size_t unclaimed; /* no trace lies in the entries from here on */
    VEC(Renumbering) renumberings;
} Traces;

/* Gives the kind of the first entry of each kind, which is item `index` of the list. */
typedef EventKind (*KindReader)(void *context, Value entry, size_t index);

Traces traces_new(Store *store);
/* `runs` are all VALUE_ENTRIES. The trace cannot be read before traces_finish(). */
Trace traces_add(Traces *traces, Arena *arena, Items runs, KindReader read_kind, void *context);
/* It is a step of its own because until then any entry may still be read as a value. */
void traces_finish(Traces *traces);

#endif
