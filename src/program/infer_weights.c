/* Weights that are older than the recording and have no gradients to go by. A weight of m × n turns
 * r × m numbers into r × n, so its size follows from those of two blocks that a pass makes. */
#include "program/inference.h"
#include "program/roles.h"

#include <math.h>

enum { MOST_SIZES = 24, MOST_PASSES_TRIED = 8, MOST_REQUESTS_OF_A_PASS = 20000 };

/* The bytes in one number of a weight, as in float32 and the half precisions. */
static const int64_t number_sizes[] = {4, 2};

typedef struct {
    SizeCounts inputs;   /* whatever the pass has at hand */
    SizeCounts products; /* what its weights gave */
} Shapes;

static void note_size(SizeCounts *counts, int64_t size) {
    if (counts->counts.count < MOST_SIZES || size_count(counts, size) > 0) {
        ++*size_count_of(counts, size);
    }
}

/* The visit before the pass makes its batch. */
static Shapes shapes_of(Arena *arena, const Program *program, const Pass *pass) {
    Shapes shapes = {{.ids = {.arena = arena}}, {.ids = {.arena = arena}}};
    uint32_t first = visit_at(program, pass->first_visit - (pass->first_visit > 0))->first_request;
    size_t end = min_size(pass_requests(program, pass).end, first + MOST_REQUESTS_OF_A_PASS);
    for (uint32_t i = first; i < end; i++) {
        const Request *request = request_at(program->run, i);
        if (is_traced(request) && request->size > 0 && !is_workspace(program, i)) {
            note_size(&shapes.inputs, request->size);
            if (applies_weight(program, i)) {
                note_size(&shapes.products, request->size);
            }
        }
    }
    return shapes;
}

/* Whether some whole number of rows fits all three sizes. */
static bool has_shape(int64_t weight, int64_t input, int64_t product) {
    for (size_t i = 0; i < COUNT_OF(number_sizes); i++) {
        int64_t number = number_sizes[i];
        int64_t row =
            llround(sqrt((double)input * (double)product / (double)weight * (double)number));
        if (row > 0 && row % number == 0 && input % row == 0 && product % row == 0 &&
            weight % (number * (input / row)) == 0 &&
            weight / (number * (input / row)) == product / row) {
            return true;
        }
    }
    return false;
}

/* How many products a weight of this size could have given. */
static int64_t count_uses(const Shapes *shapes, int64_t weight) {
    int64_t uses = 0;
    for (size_t product = 0; product < shapes->products.counts.count; product++) {
        bool fits = false;
        for (size_t input = 0; input < shapes->inputs.counts.count && !fits; input++) {
            fits = has_shape(weight, (int64_t)shapes->inputs.ids.keys.items[input],
                             (int64_t)shapes->products.ids.keys.items[product]);
        }
        uses += fits ? shapes->products.counts.items[product] : 0;
    }
    return uses;
}

static bool is_candidate(const Inference *inference, uint32_t request) {
    const Request *found = request_at(inference->program->run, request);
    return found->older && found->stack == 0 && found->size >= LARGE_PARAMETER &&
           is_unknown(inference, request);
}

/* An embedding gives no product, but has the size of the last layer. So a size may have one more
 * block than uses; with more than that, its blocks could as well be state or a cache. */
static void infer_from_pass(Inference *inference, const IndexVec *standing, const Pass *pass) {
    Arena *scratch = arena_new(inference->scratch);
    const Run *run = inference->program->run;
    Shapes shapes = shapes_of(scratch, inference->program, pass);
    SizeCounts blocks = {.ids = {.arena = scratch}};
    for (size_t i = 0; i < standing->count; i++) {
        if (is_candidate(inference, standing->items[i])) {
            note_size(&blocks, request_at(run, standing->items[i])->size);
        }
    }
    for (size_t id = 0; id < blocks.counts.count; id++) {
        int64_t size = (int64_t)blocks.ids.keys.items[id];
        /* Those of a size that the pass makes may be left from an earlier one. */
        bool has_other_use =
            size_count(&shapes.inputs, size) > 0 || size_count(&inference->gradients, size) > 0;
        int64_t uses = has_other_use ? 0 : count_uses(&shapes, size);
        blocks.counts.items[id] *= uses > 0 && blocks.counts.items[id] <= uses + 1;
    }
    for (size_t i = 0; i < standing->count; i++) {
        uint32_t request = standing->items[i];
        if (is_candidate(inference, request) &&
            size_count_take(&blocks, request_at(run, request)->size)) {
            inference->categories[request] = CATEGORY_PARAMETER;
        }
    }
    arena_free(scratch);
}

void infer_older_weights(Inference *inference, const IndexVec *standing) {
    const Program *program = inference->program;
    size_t count = inference->older.count > 0 ? program->passes.count : 0;
    for (size_t i = 0; i < min_size(count, MOST_PASSES_TRIED); i++) {
        infer_from_pass(inference, standing, &program->passes.items[i]);
    }
}
