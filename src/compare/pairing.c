#include "compare/pairing.h"

#include "base/text.h"

#include <string.h>

static const char digits[] = "0123456789";
static const char separators[] = "_-=. ";

/* What a file is known by, from the surest way to the least. */
typedef enum {
    KEY_PATH,
    KEY_FOLDER_AND_RANK,
    KEY_RANK,
    KEY_KINDS,
} KeyKind;

/* The digits at `at` without leading zeros, or NULL if there are none. */
static const char *number_at(Arena *arena, const char *at) {
    size_t length = strspn(at, digits);
    for (; length > 1 && *at == '0'; at++) {
        length--;
    }
    return length > 0 ? arena_printf(arena, "%.*s", (int)length, at) : NULL;
}

/* Whether the text before `at` ends with `word`, and perhaps separators. */
static bool follows_word(const char *start, const char *at, const char *word) {
    while (at > start && strchr(separators, at[-1])) {
        at--;
    }
    size_t length = strlen(word);
    return (size_t)(at - start) >= length && memcmp(at - length, word, length) == 0;
}

static const char *next_number(const char *at) {
    at += strspn(at, digits);
    return at + strcspn(at, digits);
}

static const char *first_number(const char *text) {
    return text + strcspn(text, digits);
}

/* The last number that is called a rank: rank7, RANK_07 or rank=7. A local rank is not unique. */
static const char *named_rank(Arena *arena, const char *path) {
    const char *rank = NULL;
    for (const char *at = first_number(path); *at; at = next_number(at)) {
        bool is_local = follows_word(path, at, "local_rank") || follows_word(path, at, "localrank");
        if (follows_word(path, at, "rank") && !is_local) {
            rank = number_at(arena, at);
        }
    }
    return rank;
}

/* The one number in a name such as snapshot_7.pickle or 000007_step_100.pickle. */
static const char *lone_number(Arena *arena, const char *name) {
    static const char *const others[] = {"step", "iter", "iteration", "epoch", "v", "rank"};
    const char *number = NULL;
    for (const char *at = first_number(name); *at; at = next_number(at)) {
        char next = at[strspn(at, digits)];
        bool is_other = next >= 'a' && next <= 'z';
        for (size_t i = 0; i < COUNT_OF(others); i++) {
            is_other |= follows_word(name, at, others[i]);
        }
        if (!is_other && number) {
            return NULL;
        }
        number = is_other ? number : number_at(arena, at);
    }
    return number;
}

/* NULL if the name does not tell. */
static const char *rank_of(Arena *arena, const Fleet *fleet, size_t input) {
    /* A lone file has no common folder to go by, and its own may name the rank. */
    const char *path = lower_case(arena, fleet->inputs.count == 1 ? fleet->inputs.items[0].path
                                                                  : short_path_of(fleet, input));
    const char *name = path_tail(path, 1);
    const char *place = ends_with(name, "]") ? strrchr(name, '[') : NULL;
    const char *named = named_rank(arena, path);
    if (place && is_digit(place[1])) {
        /* rank0.pickle[3] may be what rank 0 gathered from rank 3, or its own fourth dump. */
        return named ? NULL : number_at(arena, place + 1);
    }
    return named ? named : lone_number(arena, name);
}

static const char *key_of(Arena *arena, const Fleet *fleet, size_t input, KeyKind kind) {
    const char *path = short_path_of(fleet, input);
    if (kind == KEY_PATH) {
        return path;
    }
    const char *rank = rank_of(arena, fleet, input);
    int folder = kind == KEY_FOLDER_AND_RANK ? (int)(path_tail(path, 1) - path) : 0;
    return rank ? arena_printf(arena, "%.*s%s", folder, path, rank) : NULL;
}

/* Gives a partner to each input that has none yet, and whose key just one baseline has. */
static void pair_by_key(Arena *arena, const Fleet *fleet, const Fleet *baseline, KeyKind kind,
                        uint32_t *partners) {
    Interner keys = {.arena = arena};
    IndexVec owners = {0}; /* by key */
    for (uint32_t i = 0; i < baseline->inputs.count; i++) {
        const char *key = key_of(arena, baseline, i, kind);
        uint32_t id = key ? intern_text(&keys, key) : NO_INDEX;
        if (id == owners.count) {
            VEC_PUSH(arena, &owners, i);
        } else if (key) {
            owners.items[id] = NO_INDEX;
        }
    }
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const char *key = partners[i] == NO_INDEX ? key_of(arena, fleet, i, kind) : NULL;
        uint32_t id = key ? intern_text(&keys, key) : NO_INDEX;
        if (id < owners.count) {
            partners[i] = owners.items[id];
        }
    }
}

uint32_t *pair_inputs(Arena *arena, const Fleet *fleet, const Fleet *baseline) {
    uint32_t *partners = NEW_ARRAY(arena, uint32_t, fleet->inputs.count);
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        partners[i] = baseline->inputs.count == 1 ? 0 : NO_INDEX;
    }
    Arena *scratch = arena_new(arena);
    for (KeyKind kind = 0; kind < KEY_KINDS; kind++) {
        pair_by_key(scratch, fleet, baseline, kind, partners);
    }
    arena_free(scratch);
    return partners;
}

static const DeviceSummary *lone_gpu(const InputSummary *input) {
    const DeviceSummary *gpu = NULL;
    for (size_t i = 0; i < input->devices.count; i++) {
        if (input->devices.items[i].device == HOST_DEVICE) {
            continue;
        }
        if (gpu) {
            return NULL;
        }
        gpu = &input->devices.items[i];
    }
    return gpu;
}

const DeviceSummary *pair_device(const InputSummary *input, const DeviceSummary *device,
                                 const InputSummary *baseline) {
    const DeviceSummary *same_number = device_numbered(baseline, device->device);
    return !same_number && device == lone_gpu(input) ? lone_gpu(baseline) : same_number;
}
