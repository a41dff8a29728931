#include "program/timeline/repeats.h"

IndexVec cut_at_first_line(Arena *arena, const Program *program, RequestRange range,
                           bool (*may_cut)(const Program *program, RequestRange before)) {
    IndexVec starts = {0};
    uint32_t first_line = NO_INDEX;
    uint32_t previous = NO_INDEX;
    uint32_t candidate = range.first;
    for (uint32_t i = range.first; i < range.end; i++) {
        if (!is_routine(program, i)) {
            continue;
        }
        uint32_t line = line_of_request(program, i);
        if (starts.count == 0) {
            first_line = line;
            VEC_PUSH(arena, &starts, i);
        } else if (line == first_line && (line != previous || may_cut)) {
            if (!may_cut || may_cut(program, (RequestRange){candidate, i})) {
                VEC_PUSH(arena, &starts, i);
            }
            candidate = i;
        }
        previous = line;
    }
    return starts;
}

/* Equal for parts that go through the same lines. */
static uint32_t *part_ids(Arena *arena, const Program *program, const IndexVec *starts,
                          uint32_t end) {
    uint32_t *ids = NEW_ARRAY(arena, uint32_t, starts->count);
    Interner parts = {.arena = arena};
    IndexVec lines = {0};
    for (size_t part = 0; part < starts->count; part++) {
        lines.count = 0;
        for (uint32_t i = starts->items[part];
             i < (part + 1 < starts->count ? starts->items[part + 1] : end); i++) {
            uint32_t line = line_of_request(program, i);
            if (is_routine(program, i) && (lines.count == 0 || VEC_LAST(&lines) != line)) {
                VEC_PUSH(arena, &lines, line);
            }
        }
        ids[part] = intern(&parts, lines.items, lines.count * sizeof *lines.items);
    }
    return ids;
}

/* By the longest border, as in the search of Knuth, Morris and Pratt. */
static size_t shortest_period(Arena *arena, const uint32_t *ids, size_t count) {
    size_t *border = NEW_ARRAY(arena, size_t, count);
    for (size_t i = 1; i < count; i++) {
        size_t length = border[i - 1];
        while (length > 0 && ids[i] != ids[length]) {
            length = border[length - 1];
        }
        border[i] = length + (ids[i] == ids[length]);
    }
    return count - border[count - 1];
}

size_t period_of_parts(Arena *arena, const Program *program, const IndexVec *starts, uint32_t end,
                       bool ends_early) {
    Arena *scratch = arena_new(arena);
    const uint32_t *ids = part_ids(scratch, program, starts, end);
    size_t count = starts->count - (ends_early && starts->count > 0);
    size_t found = 0;
    for (size_t skipped = 0; skipped < 2 && skipped < count && found == 0; skipped++) {
        size_t period = shortest_period(scratch, ids + skipped, count - skipped);
        if (period * 2 <= count - skipped && (ends_early || count % period == 0)) {
            found = period;
        }
    }
    arena_free(scratch);
    return found;
}
