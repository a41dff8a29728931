#include "allocator/settings.h"

#include "allocator/conf_items.h"
#include "allocator/rules.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LARGE_SEGMENT_MIB = 20, MOST_REGISTER_THREADS = 128 };

/* Keys that PyTorch takes, and that do not move a block on the device. */
static const char *const idle_flags[] = {
    "release_lock_on_cudamalloc",    "release_lock_on_hipmalloc",
    "pinned_use_cuda_host_register", "pinned_use_hip_host_register",
    "pinned_use_background_threads", "graph_capture_record_stream_reuse",
    "pinned_free_catch_all",
};
static const char *const idle_numbers[] = {
    "pinned_reserve_segment_size_mb", "pinned_max_round_threshold_mb", "pinned_max_cached_size_mb"};
static const char *const idle_texts[] = {"expandable_segments_reserve",
                                         "expandable_segments_reserve_by_class"};

static _Noreturn void fail_value(ConfItem item, const char *wanted) {
    fail(STATUS_USAGE, "--conf: %s takes %s, not '%s'", item.key, wanted,
         item.value ? item.value : "");
}

static bool is_among(const char *key, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (text_equal(key, keys[i])) {
            return true;
        }
    }
    return false;
}

static bool read_flag(ConfItem item) {
    if (!item.value || !(text_equal(item.value, "True") || text_equal(item.value, "False"))) {
        fail_value(item, "True or False");
    }
    return text_equal(item.value, "True");
}

/* PyTorch reads a number as far as it goes, and ignores the rest: "128MB" and "64.0" pass. */
static bool leading_integer(const char *text, int64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = text ? strtoll(text, &end, 10) : 0;
    return end != text && errno == 0;
}

static int64_t read_number(Arena *arena, ConfItem item, int64_t least) {
    int64_t number;
    if (!leading_integer(item.value, &number) || number < least) {
        fail_value(item, arena_printf(arena, "a whole number from %d up", (int)least));
    }
    return number;
}

static int64_t read_mebibytes(Arena *arena, ConfItem item, int64_t least_bytes) {
    return min_i64(read_number(arena, item, least_bytes / MIB), MAX_SIZE / MIB) * MIB;
}

/* The same for "8e-1" or "0.8f". strtod() would want the decimal point of the user's locale. */
static bool leading_decimal(Arena *arena, const char *text, double *number) {
    text += *text == '+';
    int length = (int)strspn(text, "0123456789.");
    if (length == 0 || !parse_decimal(arena_printf(arena, "0%.*s", length, text), number)) {
        return false;
    }
    int64_t exponent;
    if ((text[length] == 'e' || text[length] == 'E') &&
        leading_integer(text + length + 1, &exponent)) {
        *number /= pow(10, -(double)exponent);
    }
    return true;
}

static double read_share(Arena *arena, ConfItem item, bool takes_ends) {
    double share;
    if (!item.value || !leading_decimal(arena, item.value, &share) ||
        !(takes_ends ? share <= 1 : share > 0 && share < 1)) {
        fail_value(item, takes_ends ? "a number from 0 to 1" : "a number between 0 and 1");
    }
    return share;
}

static int64_t read_power_of_two(ConfItem item, const char *text, int64_t least) {
    int64_t number;
    if (!leading_integer(text, &number) || number < least || (number & (number - 1)) != 0) {
        fail_value(item, "a power of two, or a list of them such as [256:1,512:2,>:8]");
    }
    return number;
}

static void fill_divisions(Settings *settings, int from, int to, int64_t divisions) {
    for (int slot = from; slot < to; slot++) {
        settings->divisions[slot] = divisions;
    }
}

/* A key sets its own slot. The first also fills those below it, and > those above the one before.
 */
static void read_divisions(Arena *arena, Settings *settings, ConfItem item) {
    if (!item.value || item.value[0] != '[' || !ends_with(item.value, "]")) {
        fill_divisions(settings, 0, ROUNDUP_INTERVALS, read_power_of_two(item, item.value, 1));
        return;
    }
    int length = (int)strlen(item.value) - 2;
    ConfItemVec list = conf_items(arena, arena_printf(arena, "%.*s", length, item.value + 1));
    int previous = 0;
    for (size_t i = 0; i < list.count; i++) {
        int64_t divisions = read_power_of_two(item, list.items[i].value, 0);
        if (text_equal(list.items[i].key, ">")) {
            fill_divisions(settings, previous + 1, ROUNDUP_INTERVALS, divisions);
            continue;
        }
        int64_t mebibytes = read_power_of_two(item, list.items[i].key, 1);
        previous = roundup_interval(min_i64(mebibytes, MAX_SIZE / MIB) * MIB);
        fill_divisions(settings, i == 0 ? 0 : previous, previous + 1, divisions);
    }
}

static void check_idle_item(Arena *arena, ConfItem item) {
    if (is_among(item.key, idle_flags, COUNT_OF(idle_flags))) {
        read_flag(item);
    } else if (is_among(item.key, idle_numbers, COUNT_OF(idle_numbers))) {
        read_number(arena, item, 1);
    } else if (text_equal(item.key, "pinned_num_register_threads")) {
        int64_t threads = read_number(arena, item, 1);
        if (threads > MOST_REGISTER_THREADS || (threads & (threads - 1)) != 0) {
            fail_value(item, "a power of two up to 128");
        }
    } else if (text_equal(item.key, "backend")) {
        if (!item.value || !text_equal(item.value, "native")) {
            fail_value(item, "native here, since only that allocator can be replayed");
        }
    } else if (!is_among(item.key, idle_texts, COUNT_OF(idle_texts))) {
        fail(STATUS_USAGE, "--conf: PyTorch has no allocator setting '%s'", item.key);
    }
}

/* An open bracket would swallow every key that follows it. */
static void check_brackets(ConfItem item) {
    int depth = 0;
    for (const char *at = item.value; at && *at; at++) {
        depth += (*at == '[') - (*at == ']');
    }
    if (depth > 0) {
        fail_value(item, "a ] for each [");
    }
}

static void read_item(Arena *arena, Settings *settings, ConfItem item) {
    check_brackets(item);
    if (text_equal(item.key, "expandable_segments")) {
        settings->expandable_segments = read_flag(item);
    } else if (text_equal(item.key, "throw_on_cudamalloc_oom")) {
        settings->throws_without_retry = read_flag(item);
    } else if (text_equal(item.key, "max_split_size_mb")) {
        settings->max_split_size = read_mebibytes(arena, item, settings->large_segment_size);
    } else if (text_equal(item.key, "max_non_split_rounding_mb")) {
        settings->max_non_split_rounding =
            read_mebibytes(arena, item, settings->large_segment_size);
    } else if (text_equal(item.key, "garbage_collection_threshold")) {
        settings->collection_threshold = read_share(arena, item, false);
    } else if (text_equal(item.key, "per_process_memory_fraction")) {
        settings->memory_fraction = read_share(arena, item, true);
    } else if (text_equal(item.key, "roundup_power2_divisions")) {
        read_divisions(arena, settings, item);
    } else if (!text_equal(item.key, "large_segment_size_mb")) {
        check_idle_item(arena, item);
    }
}

Settings settings_parse(Arena *arena, const char *conf) {
    Arena *scratch = arena_new(arena);
    ConfItemVec items = conf_items(scratch, conf);
    Settings settings = {.max_split_size = NO_LIMIT,
                         .large_segment_size = DEFAULT_LARGE_SEGMENT_MIB * MIB,
                         .memory_fraction = 1};
    /* This one goes first, since it bounds others. */
    for (size_t i = 0; i < items.count; i++) {
        if (text_equal(items.items[i].key, "large_segment_size_mb")) {
            settings.large_segment_size =
                read_mebibytes(scratch, items.items[i], SMALLEST_OWN_SEGMENT + MIB);
        }
    }
    settings.max_non_split_rounding = settings.large_segment_size;
    for (size_t i = 0; i < items.count; i++) {
        read_item(scratch, &settings, items.items[i]);
    }
    arena_free(scratch);
    return settings;
}

typedef struct {
    Arena *arena;
    const char *conf;
    Settings settings;
} Parsing;

static void parse(void *context) {
    Parsing *parsing = context;
    parsing->settings = settings_parse(parsing->arena, parsing->conf);
}

Settings settings_recorded(Arena *arena, const Snapshot *snapshot, const Device *device) {
    const AllocatorRules *rules = &snapshot->rules;
    /* A string with a key of a later PyTorch is passed over; the snapshot's own fields remain. */
    Parsing parsing = {arena, rules->conf ? rules->conf : "", settings_parse(arena, "")};
    attempt(parse, &parsing, &(Error){0});
    Settings settings = parsing.settings;
    /* PyTorch ignores this setting on some platforms, so the string is no evidence for it. */
    settings.expandable_segments = rules->expandable_segments;
    for (size_t i = 0; i < device->segments.count; i++) {
        settings.expandable_segments |= device->segments.items[i].expandable;
    }
    if (rules->max_split_size > 0) {
        settings.max_split_size = rules->max_split_size;
    }
    for (int slot = 0; slot < ROUNDUP_INTERVALS; slot++) {
        settings.divisions[slot] =
            max_i64(settings.divisions[slot], rules->roundup_divisions[slot]);
    }
    settings.padding = request_padding(&settings, device);
    return settings;
}

const char *conf_with(Arena *arena, const char *conf, const char *key, const char *value) {
    ConfItemVec items = conf_items(arena, conf);
    VEC_PUSH(arena, &items, (ConfItem){key, value});
    const char *joined = "";
    for (size_t i = 0; i < items.count; i++) {
        ConfItem item = items.items[i];
        bool is_replaced = i + 1 < items.count && text_equal(item.key, key);
        if (item.value && !is_replaced) {
            joined =
                arena_printf(arena, "%s%s%s:%s", joined, *joined ? "," : "", item.key, item.value);
        }
    }
    return joined;
}
