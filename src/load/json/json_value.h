/* Reads JSON into the same values that the pickle reader makes. */
#ifndef SNAPVIZ_LOAD_JSON_JSON_VALUE_H
#define SNAPVIZ_LOAD_JSON_JSON_VALUE_H

#include "load/json/json_record.h"

/* Arrays, and objects down to `object_levels` deep, are walked item by item and can be of any
 * size. Deeper objects are parsed whole. */
Value json_read_value(Json *json, int object_levels);
/* Consumes a key and its colon. */
Value json_read_key(Json *json);

#endif
