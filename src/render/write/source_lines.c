#include "render/write/source_lines.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

void source_lines_add(SourceLines *sources, const char *name, const char *line) {
    Arena *arena = sources->names.arena;
    uint32_t id = intern_text(&sources->names, name);
    if (id == sources->lines.count) {
        VEC_PUSH(arena, &sources->lines, line ? arena_copy_text(arena, line) : NULL);
    } else if (!line || (sources->lines.items[id] && !text_equal(sources->lines.items[id], line))) {
        sources->lines.items[id] = NULL;
    }
}

const char *source_line(const SourceLines *sources, const char *name) {
    uint32_t id = sources ? interner_lookup(&sources->names, name, strlen(name)) : NO_INDEX;
    return id == NO_INDEX ? NULL : sources->lines.items[id];
}
