/* Turns dicts into records, by their keys. This is all that knows the fields of PyTorch's frames,
 * trace entries, blocks, segments and annotations, in every version.
 *
 * A dict is judged before its place in the file is known, and it may be the user's own. So one that
 * is not a valid record stays a plain dict, and is an error only if a record turns out to be needed
 * there. */
#ifndef SNAPVIZ_LOAD_SCHEMA_RECORDS_H
#define SNAPVIZ_LOAD_SCHEMA_RECORDS_H

#include "load/schema/store.h"

/* Returns false if `pairs` is no valid record. */
bool record_from_pairs(Store *store, Items pairs, Value *record);
/* A record if the pairs make one, else a plain dict. */
Value record_or_dict(Store *store, Items pairs);
/* Fails with the reason why `value`, found at `place`, is not a record of the wanted kind. */
_Noreturn void fail_bad_record(Store *store, Value value, ValueKind wanted, const char *place);

#endif
