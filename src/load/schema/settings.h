/* Reads the `allocator_settings` dict. */
#ifndef SNAPVIZ_LOAD_SCHEMA_SETTINGS_H
#define SNAPVIZ_LOAD_SCHEMA_SETTINGS_H

#include "load/schema/store.h"

/* Every setting as text, sorted by name, in `arena`. */
SettingVec settings_list(Arena *arena, Store *store, Value dict);
AllocatorRules settings_rules(Arena *arena, const Store *store, Value dict);

#endif
