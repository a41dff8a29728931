/* FSDP leaves each GPU its share of the weights, gradients and state. It gathers each repeated
 * block while that runs, and all the other weights for the whole of a pass. */
#include "changes/kinds/editors.h"
#include "program/timeline/layers.h"
#include "program/timeline/size_counts.h"

enum {
    /* A block's weights, the buffer that they were gathered in, and that of the block before. */
    BLOCKS_IN_FORWARD = 3,
    /* Its weights and gradients, the next block's weights, and the last one's gradients. */
    BLOCKS_IN_BACKWARD = 4,
};

typedef struct {
    Editor *editor;
    SizeCounts weights;
    uint32_t largest; /* of the weights; what is gathered has its precision */
    int64_t block_count;
    int64_t block_bytes; /* of one block's weights */
    int64_t other_bytes;
} Sharding;

static int64_t longest_stack(const LayerVec *layers) {
    int64_t longest = 0;
    for (size_t i = 0, length = 0; i < layers->count; i++) {
        length = i > 0 && layers->items[i].stack == layers->items[i - 1].stack ? length + 1 : 1;
        longest = max_i64(longest, (int64_t)length);
    }
    return longest;
}

/* Each block has an equal part of the weights of each size, and the rest lie outside the blocks. */
static Sharding divide_weights(Editor *editor, LayerFinder *finder) {
    const Program *program = editor->program;
    Sharding sharding = {editor, {.ids = {.arena = editor->scratch}}, NO_INDEX};
    int64_t largest = -1;
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        const Request *request = request_at(editor->run, i);
        if (editor->categories[i] == CATEGORY_PARAMETER) {
            ++*size_count_of(&sharding.weights, request->size);
            sharding.largest = request->size > largest ? i : sharding.largest;
            largest = max_i64(largest, request->size);
        }
    }
    for (size_t i = 0; i < program->passes.count; i++) {
        int64_t count = longest_stack(layers_of_pass(finder, &program->passes.items[i]));
        sharding.block_count = max_i64(sharding.block_count, count);
    }
    for (size_t id = 0; id < sharding.weights.counts.count && sharding.block_count > 0; id++) {
        sharding.block_bytes += sharding.weights.counts.items[id] / sharding.block_count *
                                size_at(&sharding.weights, id);
    }
    sharding.other_bytes =
        size_counts_bytes(&sharding.weights) - sharding.block_bytes * sharding.block_count;
    return sharding;
}

/* A copy is sharded with its block, so it is made as many times too large. */
static void add_whole(const Sharding *sharding, uint32_t like, double bytes, Window moments) {
    Editor *editor = sharding->editor;
    int64_t size = (int64_t)min_double(bytes * editor->value, (double)MAX_SIZE);
    edit_add(editor->edit, (Addition){like, moments.first, moments.last + 1, true, size});
}

static void gather_blocks(const Sharding *sharding, int count, Window moments) {
    add_whole(sharding, sharding->largest, (double)sharding->block_bytes * count, moments);
}

/* Gradients outside the blocks stay whole until the backward pass ends. */
static void gather_in_backward(const Sharding *sharding, const Visit *backward) {
    const Editor *editor = sharding->editor;
    Window in_blocks = {NEVER, START};
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        const Request *request = request_at(editor->run, i);
        if (editor->categories[i] != CATEGORY_GRADIENT || request->size < LARGE_PARAMETER) {
            continue;
        }
        if (sharding->block_count > 0 &&
            size_count(&sharding->weights, request->size) >= sharding->block_count) {
            in_blocks = (Window){(Moment)min_i64(in_blocks.first, request->born), request->born};
        } else {
            add_whole(sharding, i, (double)request->size * (1 - 1 / editor->value),
                      (Window){request->born, backward->moments.last});
        }
    }
    gather_blocks(sharding, 1, backward->moments);
    gather_blocks(sharding, BLOCKS_IN_BACKWARD - 1, in_blocks);
}

static void gather_in_pass(const Sharding *sharding, const Pass *pass, const LayerVec *layers) {
    const Editor *editor = sharding->editor;
    Window whole = {pass_moments(editor->program, pass).first,
                    last_visit_of(editor->program, pass)->moments.last};
    add_whole(sharding, sharding->largest, (double)sharding->other_bytes, whole);
    if (layers->count > 0) {
        Moment end = request_at(editor->run, VEC_LAST(layers).requests.end - 1)->born;
        gather_blocks(sharding, BLOCKS_IN_FORWARD, (Window){whole.first, end});
    }
    if (pass->backward != NO_INDEX) {
        gather_in_backward(sharding, visit_at(editor->program, pass->backward));
    }
}

void shard_weights(Editor *editor) {
    const Program *program = editor->program;
    editor->clues.has_no_line = true;
    LayerFinder finder =
        layer_finder_new(editor->scratch, program, editor->account->tensors.modules);
    Sharding sharding = divide_weights(editor, &finder);
    if (editor->value <= 1 || sharding.largest == NO_INDEX) {
        return;
    }
    scale_all(editor, SCALES_WITH_WEIGHTS, 1 / editor->value);
    /* What a pass makes from the gathered weights stays whole. */
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        Phase phase = program->lives[i].made_in;
        if (scales_with(editor->account, i, SCALES_WITH_WEIGHTS) &&
            (phase == PHASE_FORWARD || editor->categories[i] == CATEGORY_AUTOGRAD_DETAIL)) {
            edit_scale(editor->edit, i, editor->value);
        }
    }
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        gather_in_pass(&sharding, pass, layers_of_pass(&finder, pass));
    }
}
