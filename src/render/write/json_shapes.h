/* Writes the records that model/summary_fields.h describes. */
#ifndef SNAPVIZ_RENDER_WRITE_JSON_SHAPES_H
#define SNAPVIZ_RENDER_WRITE_JSON_SHAPES_H

#include "model/summary_fields.h"
#include "render/write/json_writer.h"

void json_put_record(JsonWriter *json, const char *key, const Shape *shape, const void *record);

#endif
