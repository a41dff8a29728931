/* Typed access to the known keys of one dict. A getter that meets a bad value notes the first such
 * problem and returns a harmless result, so that a record can be read straight through. */
#ifndef SNAPVIZ_LOAD_SCHEMA_FIELDS_H
#define SNAPVIZ_LOAD_SCHEMA_FIELDS_H

#include "load/schema/store.h"
#include "load/schema/vocabulary.h"

_Static_assert(KEY_COUNT <= 64, "the keys must fit one mask");

typedef struct {
    uint64_t present; /* a bit for each key whose value is not None */
    Value values[KEY_COUNT];
    Word bad_key;
    const char *problem; /* what is wrong with `bad_key`, or NULL */
} Fields;

#define KEY_BIT(key) ((uint64_t)1 << (key))

static inline void fields_gather(Fields *fields, Items pairs) {
    uint64_t present = 0;
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        const Value *key = &pairs.items[i];
        if (key->kind == VALUE_STRING && key->bits < KEY_COUNT && key[1].kind != VALUE_NONE) {
            present |= KEY_BIT(key->bits);
            fields->values[key->bits] = key[1];
        }
    }
    fields->present = present;
    fields->problem = NULL;
}

static inline bool has_field(const Fields *fields, Word key) {
    return (fields->present & KEY_BIT(key)) != 0;
}

/* A value that is no dict has no fields. */
static inline void fields_of(Fields *fields, const Store *store, Value dict) {
    fields_gather(fields, store_pairs(store, dict));
    for (Word key = 0; key < KEY_COUNT && dict.kind == VALUE_ENTRIES; key++) {
        if (has_field(fields, key)) {
            fields->values[key] = store_member(store, dict, fields->values[key]);
        }
    }
}

static inline void note_problem(Fields *fields, Word key, const char *problem) {
    if (!fields->problem) {
        fields->bad_key = key;
        fields->problem = problem;
    }
}

static inline void require_field(Fields *fields, Word key) {
    if (!has_field(fields, key)) {
        note_problem(fields, key, "is missing");
    }
}

static inline Value field_value(const Fields *fields, Word key) {
    return has_field(fields, key) ? fields->values[key] : make_value(VALUE_NONE, 0);
}

/* Any 64-bit pattern: the C++ pickler writes addresses from 2^63 as negative numbers. */
static inline int64_t field_bits(Fields *fields, Word key, int64_t absent) {
    if (!has_field(fields, key)) {
        return absent;
    }
    if (fields->values[key].kind != VALUE_INT && fields->values[key].kind != VALUE_UNSIGNED) {
        note_problem(fields, key, "is not a 64-bit integer");
        return absent;
    }
    return fields->values[key].bits;
}

static inline int64_t field_size(Fields *fields, Word key, int64_t absent) {
    int64_t size = field_bits(fields, key, absent);
    if (has_field(fields, key) && (size < 0 || size > MAX_SIZE)) {
        note_problem(fields, key, "is not a size from 0 to 2^53");
        return absent;
    }
    return size;
}

static inline int64_t field_time(Fields *fields, Word key) {
    Value value = field_value(fields, key);
    if (value.kind == VALUE_FLOAT) {
        value = float_value(floor(value_number(value)));
    }
    if (value.kind == VALUE_INT && value.bits >= -MAX_TIME_US && value.bits <= MAX_TIME_US) {
        return value.bits;
    }
    if (value.kind != VALUE_NONE) {
        note_problem(fields, key, "is not a time");
    }
    return UNKNOWN;
}

/* An id among the store's strings, not the snapshot's. */
static inline uint32_t field_string(Fields *fields, Word key) {
    if (!has_field(fields, key)) {
        return WORD_EMPTY;
    }
    if (fields->values[key].kind != VALUE_STRING) {
        note_problem(fields, key, "is not a string");
        return WORD_EMPTY;
    }
    return (uint32_t)fields->values[key].bits;
}

#endif
