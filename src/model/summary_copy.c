/* A summary made from a snapshot borrows its strings. A copy outlives the snapshot. */
#include "model/summary_fields.h"

#include <string.h>

static void own_record(Interner *strings, const Shape *shape, char *record);

/* Replaces a vector's items with a copy of them. */
static AnyVec own_items(Interner *strings, void *place, size_t item_size) {
    AnyVec vec = any_vec_get(place);
    AnyVec copy = {NULL, vec.count, vec.count};
    if (vec.count > 0) {
        copy.items = arena_alloc(strings->arena, vec.count, item_size);
        memcpy(copy.items, vec.items, vec.count * item_size);
    }
    any_vec_set(place, copy);
    return copy;
}

/* Strings are interned, since thousands of ranks name the same few files and sites. */
static void own_text(Interner *strings, const char **text) {
    if (*text) {
        uint32_t id = intern_text(strings, *text);
        *text = interned_bytes(strings, id);
    }
}

static void own_site(Interner *strings, Site *site) {
    own_text(strings, &site->text);
    own_text(strings, &site->file);
    own_text(strings, &site->function);
}

static void own_texts(Interner *strings, TextVec *texts) {
    own_items(strings, texts, sizeof *texts->items);
    for (size_t i = 0; i < texts->count; i++) {
        own_text(strings, &texts->items[i]);
    }
}

static void own_amounts(Interner *strings, NamedBytesVec *amounts) {
    own_items(strings, amounts, sizeof *amounts->items);
    for (size_t i = 0; i < amounts->count; i++) {
        own_text(strings, &amounts->items[i].name);
    }
}

static void own_settings(Interner *strings, SettingVec *settings) {
    own_items(strings, settings, sizeof *settings->items);
    for (size_t i = 0; i < settings->count; i++) {
        own_text(strings, &settings->items[i].name);
        own_text(strings, &settings->items[i].value);
    }
}

static void own_list(Interner *strings, const Shape *shape, void *place) {
    AnyVec list = own_items(strings, place, shape->size);
    for (size_t i = 0; i < list.count; i++) {
        own_record(strings, shape, list.items + i * shape->size);
    }
}

static void own_field(Interner *strings, const Field *field, void *place) {
    switch (field->kind) {
    case FIELD_TEXT:
        own_text(strings, place);
        break;
    case FIELD_SITE:
        own_site(strings, place);
        break;
    case FIELD_TEXTS:
        own_texts(strings, place);
        break;
    case FIELD_AMOUNTS:
        own_amounts(strings, place);
        break;
    case FIELD_SETTINGS:
        own_settings(strings, place);
        break;
    case FIELD_RECORD:
        own_record(strings, field->shape, place);
        break;
    case FIELD_LIST:
        own_list(strings, field->shape, place);
        break;
    default:
        break;
    }
}

static void own_record(Interner *strings, const Shape *shape, char *record) {
    for (size_t i = 0; i < shape->field_count; i++) {
        own_field(strings, &shape->fields[i], record + shape->fields[i].offset);
    }
}

InputSummary summary_copy(Interner *strings, const InputSummary *summary) {
    InputSummary copy = *summary;
    own_record(strings, &input_summary_shape, (char *)&copy);
    return copy;
}
