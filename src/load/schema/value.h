/* The values that both the pickle and the JSON reader produce.
 *
 * A value is 16 bytes and owns nothing. Containers are built from the inside out and kept in a
 * store (store.h), where equal ones are shared. Values mean nothing until the schema gives them a
 * place. */
#ifndef SNAPVIZ_LOAD_SCHEMA_VALUE_H
#define SNAPVIZ_LOAD_SCHEMA_VALUE_H

#include "base/vec.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef enum {
    VALUE_NONE,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_UNSIGNED, /* an integer from 2^63 to 2^64 - 1 */
    VALUE_FLOAT,
    /* Bytes, a set, or an object of some class. Unless `bits` is 0, it is one more than the id of a
     * list of what the object was to be made from. */
    VALUE_OPAQUE,
    /* `bits` is an id in a table. */
    VALUE_STRING,
    VALUE_LIST,
    VALUE_DICT,
    VALUE_DICTS, /* a list of nothing but dicts, such as a stack, at four bytes an item */
    /* `count` dicts in a row, packed as entries (entries.h) from index `bits`. Only a list item has
     * more than one. */
    VALUE_ENTRIES,
    VALUE_HOLE, /* only in the form of an entry; `bits` is a Hole */
    /* What the pickle reader is still filling. They never leave it. */
    VALUE_OPEN_LIST,
    VALUE_OPEN_DICT,
    VALUE_OPEN_OBJECT,
} ValueKind;

typedef struct {
    uint32_t kind;
    uint32_t count;
    int64_t bits;
} Value;

typedef VEC(Value) ValueVec;

typedef struct {
    const Value *items; /* for a dict, keys and values in turn */
    size_t count;
} Items;

static inline Value make_value(ValueKind kind, int64_t bits) {
    return (Value){kind, 1, bits};
}

static inline Value unsigned_value(uint64_t number) {
    return make_value(number > INT64_MAX ? VALUE_UNSIGNED : VALUE_INT, (int64_t)number);
}

/* Whole numbers become integers, since JSON does not tell 2.0 from 2. */
static inline Value float_value(double number) {
    if (fabs(number) < 0x1p63 && number == floor(number)) {
        return make_value(VALUE_INT, (int64_t)number);
    }
    Value value = make_value(VALUE_FLOAT, 0);
    memcpy(&value.bits, &number, sizeof number);
    return value;
}

/* The number in a VALUE_FLOAT or a VALUE_INT. */
static inline double value_number(Value value) {
    double number = (double)value.bits;
    if (value.kind == VALUE_FLOAT) {
        memcpy(&number, &value.bits, sizeof number);
    }
    return number;
}

static inline bool is_list(Value value) {
    return value.kind == VALUE_LIST || value.kind == VALUE_DICTS;
}

/* A store keeps the empty list first. */
#define EMPTY_LIST make_value(VALUE_LIST, 0)

static inline bool is_empty_list(Value value) {
    return value.kind == VALUE_LIST && value.bits == 0;
}

static inline bool is_dict(Value value) {
    return value.kind == VALUE_DICT || value.kind == VALUE_ENTRIES;
}

/* Appends to a list's items. Entries that follow each other share an item. */
static inline void list_append(Arena *arena, ValueVec *list, Value item) {
    if (item.kind == VALUE_ENTRIES && list->count > 0) {
        Value *last = &VEC_LAST(list);
        if (last->kind == item.kind && last->bits + last->count == item.bits) {
            last->count += item.count;
            return;
        }
    }
    VEC_PUSH(arena, list, item);
}

#endif
