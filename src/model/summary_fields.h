/* The fields of a summary, as a table. Writing it as JSON, reading it back and copying it all
 * follow this, so a new field takes a member in summary.h and a row in summary_fields.c. */
#ifndef SNAPVIZ_MODEL_SUMMARY_FIELDS_H
#define SNAPVIZ_MODEL_SUMMARY_FIELDS_H

#include "model/summary.h"

typedef enum {
    FIELD_NUMBER,   /* int64_t; UNKNOWN is null */
    FIELD_DEVICE,   /* int */
    FIELD_FLAG,     /* bool */
    FIELD_ANSWER,   /* Answer */
    FIELD_TEXT,     /* NULL is null */
    FIELD_CHOICE,   /* an enum, stored by its name */
    FIELD_SITE,     /* four keys of the object around it */
    FIELD_TEXTS,    /* TextVec */
    FIELD_AMOUNTS,  /* NamedBytesVec, stored as an object */
    FIELD_SETTINGS, /* SettingVec, stored as an object */
    FIELD_RECORD,
    FIELD_LIST, /* a vector of records */
} FieldKind;

typedef struct Shape Shape;

typedef struct {
    const char *key; /* NULL for one that is copied but not stored */
    FieldKind kind;
    size_t offset;
    bool is_required; /* every release has written it */
    /* The offset, plus one, of a bool that says whether a record or vector is known. One that is
     * not is stored as null. */
    size_t known_at;
    const Shape *shape;
    /* Ends with NULL. The value there stands for null, and for any name of a later release. */
    const char *const *choices;
} Field;

struct Shape {
    const Field *fields;
    size_t field_count;
    size_t size;
    bool fits_a_line;
};

extern const Shape input_summary_shape;
extern const Shape plan_shape;
extern const Shape saving_shape;
extern const Shape statement_shape;

/* Any VEC. */
typedef struct {
    char *items;
    size_t count;
    size_t capacity;
} AnyVec;

AnyVec any_vec_get(const void *place);
void any_vec_set(void *place, AnyVec vec);

bool field_is_known(const Field *field, const void *record);

#endif
