/* Weights that are older than the recording and have no gradients to go by. */
#include "program/tensors/inference.h"
#include "program/timeline/roles.h"
#include "program/timeline/shapes.h"

enum { MOST_PASSES_TRIED = 8 };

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
    /* The visit before the pass makes its batch. */
    RequestRange range = pass_requests(inference->program, pass);
    range.first =
        visit_at(inference->program, pass->first_visit - (pass->first_visit > 0))->first_request;
    Shapes shapes = shapes_of(scratch, inference->program, range);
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
        int64_t uses = has_other_use ? 0 : possible_uses(&shapes, size);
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
