/* Lines that come up again within a pass, and whatever lies between, make up a stack of layers. */
#include "program/timeline/layers.h"

#include "program/timeline/repeats.h"

LayerFinder layer_finder_new(Arena *arena, const Program *program) {
    return (LayerFinder){arena, program, NEW_ARRAY(arena, uint32_t, program->cues->line_count)};
}

static void add_stack(LayerFinder *finder, RequestRange range, bool ends_early) {
    Arena *scratch = arena_new(finder->arena);
    IndexVec starts = cut_at_first_line(scratch, finder->program, range, NULL);
    /* A layer may pass its first line twice, as one that begins and ends with a Linear does. */
    size_t period = period_of_parts(scratch, finder->program, &starts, range.end, ends_early);
    period = period > 0 ? period : 1;
    uint32_t stack = finder->layers.count > 0 ? VEC_LAST(&finder->layers).stack + 1 : 0;
    for (size_t i = 0; starts.count > period && i < starts.count; i += period) {
        uint32_t end = i + period < starts.count ? starts.items[i + period] : range.end;
        VEC_PUSH(finder->arena, &finder->layers, (Layer){{starts.items[i], end}, stack});
    }
    arena_free(scratch);
}

const LayerVec *layers_of_pass(LayerFinder *finder, const Pass *pass) {
    const Program *program = finder->program;
    RequestRange all = pass_requests(program, pass);
    for (uint32_t i = all.first; i < all.end; i++) {
        finder->last_request[line_of_request(program, i)] = i;
    }
    finder->layers.count = 0;
    for (RequestRange range = {all.first}; range.first < all.end; range.first = range.end) {
        range.end = range.first + 1;
        for (uint32_t i = range.first; i < range.end; i++) {
            uint32_t last = finder->last_request[line_of_request(program, i)];
            range.end = is_routine(program, i) && last >= range.end ? last + 1 : range.end;
        }
        if (range.end - range.first > 2) {
            add_stack(finder, range,
                      range.end == all.end && visit_at(program, pass->end_visit - 1)->is_cut);
        }
    }
    return &finder->layers;
}
