/* Writes JSON with exact 64-bit integers, which cJSON's printer cannot. In each call `key` is NULL
 * for an item of an array. */
#ifndef SNAPVIZ_RENDER_WRITE_JSON_WRITER_H
#define SNAPVIZ_RENDER_WRITE_JSON_WRITER_H

#include "model/summary.h"
#include "render/write/out.h"

/* Start one as {.out = out}. */
typedef struct {
    Out *out;
    int depth;
    int inline_depth; /* from this depth on there are no line breaks; 0 for none */
    bool has_items;
} JsonWriter;

/* `opener` is '{' or '['. A container with one item to a line suits a file that will be diffed. */
void json_open(JsonWriter *json, const char *key, char opener);
void json_open_inline(JsonWriter *json, const char *key, char opener);
void json_close(JsonWriter *json, char closer);

/* UNKNOWN and NULL are written as null. */
void json_put_number(JsonWriter *json, const char *key, int64_t number);
void json_put_text(JsonWriter *json, const char *key, const char *text);
void json_put_bool(JsonWriter *json, const char *key, bool truth);
void json_put_answer(JsonWriter *json, const char *key, Answer answer);
void json_put_raw(JsonWriter *json, const char *key, const char *spelled);
void json_put_texts(JsonWriter *json, const char *key, const TextVec *texts);
void json_put_measures(JsonWriter *json, const char *key, const Measures *measures);
/* The keys site, file, line and function. */
void json_put_site(JsonWriter *json, Site site);

#endif
