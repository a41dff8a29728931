#include "render/text/command.h"

#include "base/text.h"
#include "render/text/prose.h"

#include <string.h>

const char *device_command(Arena *arena, const ViewOptions *options, const char *path, int device) {
    static const char *const commands[] = {"report", "timeline", "segments", "flamegraph"};
    if (path[0] == '-') {
        path = path[1] ? arena_printf(arena, "./%s", path) : "FILE";
    }
    const char *command = arena_printf(arena, "snapviz %s %s -d %d", commands[options->view],
                                       shell_word(arena, path), device);
    for (size_t i = 0; i < options->passed_on.count; i++) {
        command =
            arena_printf(arena, "%s %s", command, shell_word(arena, options->passed_on.items[i]));
    }
    return command;
}

const char *page_stem(Arena *arena, const char *path) {
    const char *name = path_tail(path, 1);
    int length = (int)strcspn(name, ".");
    bool is_usable = length > 0 && name[0] != '-';
    return is_usable ? shell_word(arena, arena_printf(arena, "%.*s", length, name)) : "snapviz";
}
