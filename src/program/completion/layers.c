/* A plain snapshot names no modules. But weights are made layer by layer, so their sizes repeat as
 * often as there are layers. */
#include "program/timeline/layers.h"

#include "program/completion/copying.h"
#include "program/completion/parts.h"
#include "program/timeline/repeats.h"

/* No usual layer has more weights and buffers than this. */
enum { LONGEST_PERIOD = 64 };

typedef struct {
    int64_t repeats;
    int64_t matrices; /* in each */
    int64_t bytes;    /* of them all */
} Repetition;

static NumberVec weight_sizes(Arena *scratch, const Draft *draft) {
    NumberVec sizes = {0};
    for (uint32_t i = 0; i < draft->failed; i++) {
        if (category_in(draft, i) == CATEGORY_PARAMETER && is_alive(draft, i) &&
            is_traced(request_at(draft->run, i))) {
            VEC_PUSH(scratch, &sizes, size_in(draft, i));
        }
    }
    return sizes;
}

static Repetition repetition_at(const NumberVec *sizes, size_t first, size_t length,
                                size_t period) {
    Repetition repetition = {(int64_t)(length / period)};
    for (size_t i = first; i < first + period; i++) {
        repetition.matrices += sizes->items[i] >= LARGE_PARAMETER;
        repetition.bytes += sizes->items[i] * repetition.repeats;
    }
    return repetition;
}

/* The stretch of the most bytes that repeats, with the shortest period that it has. */
static Repetition main_repetition(const NumberVec *sizes) {
    Repetition best = {0};
    for (size_t period = 1; period <= LONGEST_PERIOD; period++) {
        size_t first = 0;
        for (size_t i = period; i <= sizes->count; i++) {
            if (i < sizes->count && sizes->items[i] == sizes->items[i - period]) {
                continue;
            }
            if (i - first >= 2 * period) {
                Repetition found = repetition_at(sizes, first, i - first, period);
                best = found.bytes > best.bytes ? found : best;
            }
            first = i + 1 - period;
        }
    }
    return best;
}

/* A layer whose weights are all alike spans several periods, as its products show. 0 if unknown. */
static int64_t count_layers(Arena *scratch, const Draft *draft, RequestRange layer) {
    NumberVec sizes = weight_sizes(scratch, draft);
    Repetition repetition = main_repetition(&sizes);
    int64_t products = 0;
    for (uint32_t i = layer.first; i < layer.end; i++) {
        products += applies_weight(&draft->program, i) && !draft->lives.items[i].is_cached_cast;
    }
    int64_t matrices = repetition.repeats * repetition.matrices;
    bool spans_several = draft->program.cues->has_native_frames && products > 0 &&
                         products > repetition.matrices && matrices % products == 0;
    return spans_several ? matrices / products : repetition.repeats;
}

static void copy_layer(Copying *copying, RequestRange layer, Moment first) {
    copy_moments(copying, (Window){first, request_at(copying->draft->run, layer.end)->born - 1});
}

static void add_layers(Arena *scratch, Draft *draft, RequestRange whole, RequestRange begun,
                       int64_t further) {
    Copying copying = copying_new(scratch, draft);
    Moment reached = align_with_example(&copying, begun, whole);
    if (reached == START) {
        return;
    }
    copy_layer(&copying, whole, reached + 1);
    for (int64_t i = 0; i < further && !draft_is_full(draft); i++) {
        copying = copying_new(scratch, draft);
        copy_layer(&copying, whole, request_at(draft->run, whole.first)->born);
        /* What the example handed on was not saved if it is gone by now. */
        for (uint32_t k = whole.first; k < whole.end; k++) {
            if (!is_alive(draft, k) && copy_of_request(&copying, k) != NO_INDEX) {
                draft_free(draft, copy_of_request(&copying, k));
            }
        }
    }
}

static bool has_line_of(const Program *program, RequestRange layer, uint32_t request) {
    for (uint32_t i = layer.first; i < layer.end; i++) {
        if (line_of_request(program, i) == line_of_request(program, request)) {
            return true;
        }
    }
    return false;
}

void finish_layers(Draft *draft) {
    Arena *scratch = arena_new(draft->arena);
    const Program *program = &draft->program;
    Completion *completion = draft->completion;
    LayerFinder finder = layer_finder_new(scratch, program, NULL);
    VEC_LAST(&draft->program.visits).is_cut = true;
    const LayerVec *layers = layers_of_pass(&finder, &VEC_LAST(&program->passes));
    VEC_LAST(&draft->program.visits).is_cut = false;
    const Layer *last = layers->count > 1 ? &VEC_LAST(layers) : NULL;
    if (last && last[-1].stack == last->stack &&
        has_line_of(program, last[-1].requests, draft->failed)) {
        for (const Layer *layer = layers->items; layer < last; layer++) {
            completion->layers_done += layer->stack == last->stack;
        }
        int64_t count = count_layers(scratch, draft, last[-1].requests);
        completion->layers = count > completion->layers_done ? count : 0;
        RequestRange begun = {last->requests.first, draft_requests(draft)};
        add_layers(scratch, draft, last[-1].requests, begun, count - completion->layers_done - 1);
    }
    draft_doubt(draft, COMPLETED_IN_PART);
    arena_free(scratch);
}
