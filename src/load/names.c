#include "load/names.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    char text[256];
    bool is_packed;
} Stem;

static bool cut_ending(char *name, const char *ending) {
    bool has_it = ends_with(name, ending);
    if (has_it) {
        name[strlen(name) - strlen(ending)] = '\0';
    }
    return has_it;
}

/* The last part of a path in lower case, without the endings that packing adds. */
static Stem stem_of(const char *path, size_t length) {
    static const char *const packings[] = {".gz",  ".zst", ".zstd", ".xz",  ".bz2",
                                           ".lz4", ".zip", ".7z",   ".tgz", ".tar"};
    Stem stem = {0};
    size_t start = length;
    while (start > 0 && path[start - 1] != '/' && length - start < sizeof stem.text - 1) {
        start--;
    }
    for (size_t i = start; i < length; i++) {
        stem.text[i - start] = path[i] >= 'A' && path[i] <= 'Z' ? path[i] - 'A' + 'a' : path[i];
    }
    for (size_t i = 0; i < COUNT_OF(packings); i++) {
        stem.is_packed |= cut_ending(stem.text, packings[i]);
    }
    return stem;
}

static bool has_telling_word(const char *name) {
    return strstr(name, "snap") || strstr(name, "memory") || starts_with(name, "mem") ||
           starts_with(name, "rank") || starts_with(name, "oom");
}

static bool has_pickle_ending(const char *name) {
    return ends_with(name, ".pickle") || ends_with(name, ".pkl") || ends_with(name, ".snapshot");
}

static bool has_general_ending(const char *name) {
    return ends_with(name, ".pt") || ends_with(name, ".pth") || ends_with(name, ".json") ||
           ends_with(name, ".jsonl");
}

bool is_named_like_recording(const char *path) {
    Stem stem = stem_of(path, strlen(path));
    bool may_be_anything = has_general_ending(stem.text) || !strchr(stem.text, '.');
    return has_pickle_ending(stem.text) || ends_with(stem.text, ".json") ||
           (stem.is_packed && may_be_anything && has_telling_word(stem.text));
}

bool is_member_named_like_recording(const char *name, size_t length) {
    Stem stem = stem_of(name, length);
    /* That one belongs to a torch.save file, most likely a checkpoint. */
    return (has_pickle_ending(stem.text) && !text_equal(stem.text, "data.pkl")) ||
           (has_general_ending(stem.text) && has_telling_word(stem.text));
}
