#include "load/schema/saved_summary.h"

#include "base/text.h"
#include "load/schema/settings.h"
#include "model/coverage.h"
#include "model/summary_fields.h"

#include <inttypes.h>

typedef struct {
    Store *store;
    Arena *arena;
    size_t input_number;
} Saved;

static _Noreturn void fail_key(const Saved *saved, const char *key, const char *wanted) {
    fail(STATUS_BAD_INPUT, "damaged summary: \"%s\" in inputs[%zu] is not %s", key,
         saved->input_number, wanted);
}

static void read_record(const Saved *saved, const Shape *shape, Value object, char *record);

static int64_t read_number(const Saved *saved, const char *key, Value value) {
    if (value.kind == VALUE_NONE) {
        return UNKNOWN;
    }
    if (value.kind != VALUE_INT || value.bits < -1 || value.bits > INT64_MAX / 4) {
        fail_key(saved, key, "an integer in range");
    }
    return value.bits;
}

static const char *read_text(const Saved *saved, const char *key, Value value) {
    if (value.kind != VALUE_STRING && value.kind != VALUE_NONE) {
        fail_key(saved, key, "a string");
    }
    return store_text(saved->store, value);
}

static Items list_items(const Saved *saved, const char *key, Value value) {
    if (value.kind != VALUE_LIST && value.kind != VALUE_NONE) {
        fail_key(saved, key, "a list");
    }
    return store_items(saved->store, value);
}

static TextVec read_texts(const Saved *saved, const char *key, Value value) {
    TextVec texts = {0};
    Items items = list_items(saved, key, value);
    for (size_t i = 0; i < items.count; i++) {
        if (items.items[i].kind != VALUE_STRING) {
            fail_key(saved, key, "a list of strings");
        }
        VEC_PUSH(saved->arena, &texts, store_text(saved->store, items.items[i]));
    }
    return texts;
}

static int read_choice(const Saved *saved, const Field *field, Value value) {
    const char *name = read_text(saved, field->key, value);
    int choice = 0;
    while (field->choices[choice] && !(name && text_equal(name, field->choices[choice]))) {
        choice++;
    }
    return choice;
}

static Site read_site(const Saved *saved, Value object) {
    const Store *store = saved->store;
    int64_t line = read_number(saved, "line", store_lookup(store, object, "line"));
    return (Site){
        .text = read_text(saved, "site", store_lookup(store, object, "site")),
        .file = read_text(saved, "file", store_lookup(store, object, "file")),
        .function = read_text(saved, "function", store_lookup(store, object, "function")),
        .line = (uint32_t)clamp_i64(line, 0, INT32_MAX),
    };
}

static NamedBytesVec read_amounts(const Saved *saved, const char *key, Value object) {
    NamedBytesVec amounts = {0};
    Items pairs = object.kind == VALUE_DICT ? store_items(saved->store, object) : (Items){0};
    int64_t sum = 0;
    for (size_t i = 0; i + 1 < pairs.count && amounts.count < MAX_CATEGORIES; i += 2) {
        NamedBytes amount = {store_text(saved->store, pairs.items[i]),
                             read_number(saved, key, pairs.items[i + 1])};
        if (amount.bytes < 0) {
            fail_key(saved, key, "a set of sizes");
        }
        sum = add_checked(sum, amount.bytes);
        VEC_PUSH(saved->arena, &amounts, amount);
    }
    return amounts;
}

static AnyVec read_list(const Saved *saved, const Field *field, Value value) {
    Items items = list_items(saved, field->key, value);
    size_t size = field->shape->size;
    AnyVec list = {items.count > 0 ? arena_alloc(saved->arena, items.count, size) : NULL,
                   items.count, items.count};
    for (size_t i = 0; i < items.count; i++) {
        read_record(saved, field->shape, items.items[i], list.items + i * size);
    }
    return list;
}

static void read_field(const Saved *saved, const Field *field, Value object, Value value,
                       void *place) {
    switch (field->kind) {
    case FIELD_NUMBER:
        *(int64_t *)place = read_number(saved, field->key, value);
        break;
    case FIELD_DEVICE:
        *(int *)place = (int)min_i64(read_number(saved, field->key, value), MAX_DEVICES);
        break;
    case FIELD_FLAG:
        *(bool *)place = value.kind == VALUE_BOOL && value.bits;
        break;
    case FIELD_ANSWER:
        *(Answer *)place = value.kind == VALUE_BOOL ? answer_of(value.bits) : ANSWER_UNKNOWN;
        break;
    case FIELD_TEXT:
        *(const char **)place = read_text(saved, field->key, value);
        break;
    case FIELD_CHOICE:
        *(int *)place = read_choice(saved, field, value);
        break;
    case FIELD_SITE:
        *(Site *)place = read_site(saved, object);
        break;
    case FIELD_TEXTS:
        *(TextVec *)place = read_texts(saved, field->key, value);
        break;
    case FIELD_AMOUNTS:
        *(NamedBytesVec *)place = read_amounts(saved, field->key, value);
        break;
    case FIELD_SETTINGS:
        *(SettingVec *)place = settings_list(saved->arena, saved->store, value);
        break;
    case FIELD_RECORD:
        if (value.kind != VALUE_NONE || field->known_at == 0) {
            read_record(saved, field->shape, value, place);
        }
        break;
    case FIELD_LIST:
        any_vec_set(place, read_list(saved, field, value));
        break;
    }
}

/* A key that is missing reads as unknown, so a summary from before it was added still opens. */
static void read_record(const Saved *saved, const Shape *shape, Value object, char *record) {
    for (size_t i = 0; i < shape->field_count; i++) {
        const Field *field = &shape->fields[i];
        if (!field->key) {
            continue;
        }
        Value value = store_lookup(saved->store, object, field->key);
        if (value.kind == VALUE_NONE && field->is_required) {
            fail_key(saved, field->key, "there");
        }
        if (value.kind != VALUE_NONE && field->known_at != 0) {
            *((bool *)record + field->known_at - 1) = true;
        }
        read_field(saved, field, object, value, record + field->offset);
    }
}

/* Sites get added up, so their sums must fit. */
static void check_sums(const InputSummary *input) {
    for (size_t i = 0; i < input->devices.count; i++) {
        const SiteTotalVec *sites = &input->devices.items[i].sites;
        SiteTotal sum = {0};
        for (size_t site = 0; site < sites->count; site++) {
            sum.bytes = add_checked(sum.bytes, max_i64(sites->items[site].bytes, 0));
            sum.count = add_checked(sum.count, max_i64(sites->items[site].count, 0));
        }
    }
}

static InputSummary read_input(const Saved *saved, Value object) {
    InputSummary input = {0};
    read_record(saved, &input_summary_shape, object, (char *)&input);
    check_sums(&input);
    /* A summary from before coverage was saved holds most of what that follows from. */
    for (size_t i = 0; i < input.devices.count; i++) {
        DeviceSummary *device = &input.devices.items[i];
        if (!device->has_coverage) {
            device->coverage = coverage_of(device, &(RecorderFacts){0});
            device->has_coverage = true;
        }
    }
    return input;
}

InputSummaryVec saved_summary_read(Store *store, Value schema, Value inputs) {
    if (schema.bits != SUMMARY_SCHEMA) {
        fail(STATUS_BAD_INPUT, "a summary of schema %" PRId64 ", which needs a newer snapviz",
             schema.bits);
    }
    Saved saved = {store, store->lasting, 0};
    InputSummaryVec summaries = {0};
    Items items = store_items(store, inputs);
    for (; saved.input_number < items.count; saved.input_number++) {
        VEC_PUSH(saved.arena, &summaries, read_input(&saved, items.items[saved.input_number]));
    }
    return summaries;
}
