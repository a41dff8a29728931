/* Typed access to the dicts of the recorder's key. What is missing or misshapen reads as unknown,
 * so that a later version's additions cost nothing. */
#ifndef SNAPVIZ_LOAD_SCHEMA_RECORDER_VALUES_H
#define SNAPVIZ_LOAD_SCHEMA_RECORDER_VALUES_H

#include "load/schema/store.h"

/* One dict of the key. What is read from it is copied to `arena`. */
typedef struct {
    Arena *arena;
    Store *store;
    Value dict;
} KeyDict;

/* In characters. No real name of a module, a tensor or a holder comes near it. */
enum { LONGEST_RECORDED_NAME = 400 };

Value key_value(KeyDict dict, const char *key);
KeyDict key_dict(KeyDict dict, const char *key);
/* A list of anything but dicts. */
Items key_items(KeyDict dict, const char *key);
ListWalk key_list(KeyDict dict, const char *key);
/* Moves `item` on to the next of a list of dicts. */
bool key_list_next(ListWalk *list, KeyDict *item);

/* From 0 to MAX_SIZE, or UNKNOWN. */
int64_t key_count(KeyDict dict, const char *key);
/* From 1 to `highest`, or 0. */
int64_t key_ordinal(KeyDict dict, const char *key, size_t highest);
Answer key_answer(KeyDict dict, const char *key);
bool key_flag(KeyDict dict, const char *key);
/* `otherwise` if it is missing or empty. */
const char *key_text(KeyDict dict, const char *key, const char *otherwise);
/* From "shape", "dtype" and "element_size". */
TensorShape key_shape(KeyDict dict);

#endif
