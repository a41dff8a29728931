/* Hands one JSON value to cJSON.
 *
 * cJSON rounds integers past 2^53, refuses Python's NaN and lone surrogates, and cuts a string at
 * \u0000. So the text is copied first: the escapes are repaired, and a token that cJSON would spoil
 * is held back with `null` in its place. A `frames` array can be held back the same way, so that
 * cJSON never sees a stack twice. */
#ifndef SNAPVIZ_LOAD_JSON_JSON_RECORD_H
#define SNAPVIZ_LOAD_JSON_JSON_RECORD_H

#include "load/json/json_splitter.h"

#include <cJSON.h>

typedef Value (*FramesReader)(Json *json);

Json *json_new(Store *store, Reader *reader, bool plain);

/* Parses the next value. The tree is valid until the next call. `read_frames`, unless NULL, is
 * called to consume each `frames` array. */
const cJSON *json_record(Json *json, FramesReader read_frames);
/* The exact value of a leaf of that tree. NULL gives VALUE_NONE, and a container VALUE_OPAQUE. */
Value json_leaf(Json *json, const cJSON *node);

#endif
