#include "base/home.h"

#include "base/text.h"

#include <string.h>

/* Clusters mount these below folders of their own, as in /gpfs/home/NAME. */
static const char *const parents_of_homes[] = {"/home/", "/homes/", "/Users/", "/users/"};
/* What may stand around a path in a traceback, a command or a list. */
static const char path_limits[] = " \t\n\"'=:,()[]";

static size_t posix_home_length(const char *path) {
    size_t length = strcspn(path, path_limits);
    if (starts_with(path, "/root/")) {
        return strlen("/root");
    }
    for (size_t at = 0; at < length; at++) {
        for (size_t i = 0; i < COUNT_OF(parents_of_homes) && path[at] == '/'; i++) {
            if (!starts_with(path + at, parents_of_homes[i])) {
                continue;
            }
            size_t end = at + strlen(parents_of_homes[i]);
            while (end < length && path[end] != '/') {
                end++;
            }
            /* /srv/app/users/models.py is a file in nobody's home. */
            return at == 0 || end < length ? end : 0;
        }
    }
    return 0;
}

static size_t home_length(const char *path) {
    static const char windows[] = ":\\Users\\";
    if (starts_with(path + 1, windows)) {
        size_t name = 1 + strlen(windows);
        return name + strcspn(path + name, "\\\"'\n");
    }
    return path[0] == '/' ? posix_home_length(path) : 0;
}

const char *without_homes(Arena *arena, const char *text) {
    if (!strpbrk(text, "/\\")) {
        return text;
    }
    CharVec changed = {0};
    const char *uncopied = text;
    for (const char *at = text; *at; at++) {
        size_t length = at == text || strchr(path_limits, at[-1]) ? home_length(at) : 0;
        if (length > 0) {
            chars_append(arena, &changed, uncopied, (size_t)(at - uncopied));
            chars_append(arena, &changed, "~", 1);
            uncopied = at + length;
            at = uncopied - 1;
        }
    }
    if (uncopied == text) {
        return text;
    }
    chars_append(arena, &changed, uncopied, strlen(uncopied) + 1);
    return changed.items;
}
