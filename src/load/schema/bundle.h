/* Finds the snapshots in a value: itself, or any number in lists, dicts and objects at any depth,
 * as all_gather_object() or a user's own wrapping leaves them. */
#ifndef SNAPVIZ_LOAD_SCHEMA_BUNDLE_H
#define SNAPVIZ_LOAD_SCHEMA_BUNDLE_H

#include "load/schema/store.h"

typedef struct {
    Value root;
    const char *place; /* the keys that tell it from the others, such as "[3]"; "" if it is alone */
} BundleMember;

typedef VEC(BundleMember) BundleMemberVec;

/* The result lives in the store's arena. */
BundleMemberVec bundle_members(Store *store, Value value);
/* Whether this is `[]` or has `"segments": []`: an empty snapshot, or any of countless other files.
 */
bool may_be_empty_snapshot(const Store *store, Value value);

#endif
