#include "render/write/json_shapes.h"

static void put_amounts(JsonWriter *json, const char *key, const NamedBytesVec *amounts) {
    json_open(json, key, '{');
    for (size_t i = 0; i < amounts->count; i++) {
        json_put_number(json, amounts->items[i].name, amounts->items[i].bytes);
    }
    json_close(json, '}');
}

static void put_settings(JsonWriter *json, const char *key, const SettingVec *settings) {
    json_open(json, key, '{');
    for (size_t i = 0; i < settings->count; i++) {
        const Setting *setting = &settings->items[i];
        (setting->kind == SETTING_TEXT ? json_put_text : json_put_raw)(json, setting->name,
                                                                       setting->value);
    }
    json_close(json, '}');
}

static void put_list(JsonWriter *json, const Field *field, AnyVec list) {
    json_open(json, field->key, '[');
    for (size_t i = 0; i < list.count; i++) {
        json_put_record(json, NULL, field->shape, list.items + i * field->shape->size);
    }
    json_close(json, ']');
}

static void put_field(JsonWriter *json, const Field *field, const void *place) {
    switch (field->kind) {
    case FIELD_NUMBER:
        json_put_number(json, field->key, *(const int64_t *)place);
        break;
    case FIELD_DEVICE:
        json_put_number(json, field->key, *(const int *)place);
        break;
    case FIELD_FLAG:
        json_put_bool(json, field->key, *(const bool *)place);
        break;
    case FIELD_ANSWER:
        json_put_answer(json, field->key, *(const Answer *)place);
        break;
    case FIELD_TEXT:
        json_put_text(json, field->key, *(const char *const *)place);
        break;
    case FIELD_CHOICE:
        json_put_text(json, field->key, field->choices[*(const int *)place]);
        break;
    case FIELD_SITE:
        json_put_site(json, *(const Site *)place);
        break;
    case FIELD_TEXTS:
        json_put_texts(json, field->key, place);
        break;
    case FIELD_AMOUNTS:
        put_amounts(json, field->key, place);
        break;
    case FIELD_SETTINGS:
        put_settings(json, field->key, place);
        break;
    case FIELD_RECORD:
        json_put_record(json, field->key, field->shape, place);
        break;
    case FIELD_LIST:
        put_list(json, field, any_vec_get(place));
        break;
    }
}

void json_put_record(JsonWriter *json, const char *key, const Shape *shape, const void *record) {
    (shape->fits_a_line ? json_open_inline : json_open)(json, key, '{');
    for (size_t i = 0; i < shape->field_count; i++) {
        const Field *field = &shape->fields[i];
        if (field->key && field_is_known(field, record)) {
            put_field(json, field, (const char *)record + field->offset);
        } else if (field->key) {
            json_put_raw(json, field->key, "null");
        }
    }
    json_close(json, '}');
}
