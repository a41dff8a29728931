/* A module that has yet to run makes what its twin made: one of its class that ran to its end.
 * Failing that, its parts do; and a layer with no twin makes one output, by its weight's shape. */
#include "program/completion/copying.h"
#include "program/completion/outline.h"
#include "program/completion/parts.h"
#include "program/timeline/repeats.h"

/* A twin that is further back than these few would be no better. */
enum { MOST_TWINS_TRIED = 32 };
/* The tree comes from the input, so its depth needs a bound. */
enum { DEEPEST_MODULE = 200 };
/* With more than this part of the weights run with no equal twin, the whole is rough. */
enum { ROUGH_FRACTION = 8 };

typedef struct {
    Arena *scratch;
    Draft *draft;
    const Module *modules;
    Node *nodes;
    Interner classes;
    VEC(IndexVec) twins; /* by class */
    IndexVec handed_on;  /* by the last module, and not saved by the next */
    int64_t samples;
    int64_t rows;          /* of the input: its tokens, or its samples */
    double largest_input;  /* over the first */
    int64_t guessed_bytes; /* the weights of the layers that had no equal twin */
    bool guessed_picture;  /* one of those convolves, so its weights say little of its outputs */
    Scaling scaling;
} Forward;

static IndexVec *twins_of(Forward *forward, ModuleId module) {
    uint32_t id = intern_text(&forward->classes, forward->modules[module].class_name);
    if (id == forward->twins.count) {
        VEC_PUSH(forward->scratch, &forward->twins, (IndexVec){0});
    }
    return &forward->twins.items[id];
}

static void offer_as_twin(Forward *forward, ModuleId module) {
    IndexVec *twins = twins_of(forward, module);
    if (was_called(&forward->nodes[module])) {
        VEC_PUSH(forward->scratch, twins, module);
    }
}

/* 0 for no twin at all. A list or a Sequential may hold anything, so its class says nothing. */
static int likeness(const Forward *forward, ModuleId module, ModuleId other) {
    const Node *node = &forward->nodes[module];
    const Node *twin = &forward->nodes[other];
    /* A frozen block may have saved nothing. */
    if (node->is_trained && !twin->is_trained) {
        return 0;
    }
    if (node->count == twin->count && node->weight_bytes == twin->weight_bytes) {
        return 3;
    }
    bool is_own_class = is_of_kind(&forward->modules[module], "Module");
    if (!is_own_class && (node->count > 1 || twin->count > 1)) {
        return 0;
    }
    return node->width == twin->width ? 2 : 1;
}

/* Of equals the last but one is best: the first may need no gradient for its input, and what the
 * last handed on is still alive. A module with no weights works on what came just before it. */
static ModuleId best_twin(Forward *forward, ModuleId module) {
    const IndexVec *twins = twins_of(forward, module);
    int passed_over = forward->nodes[module].weight_bytes > 0 && twins->count > 2;
    ModuleId best = 0;
    int most = 1;
    int equals = 0;
    for (size_t back = 1; back <= min_size(twins->count, MOST_TWINS_TRIED); back++) {
        ModuleId twin = twins->items[twins->count - back];
        int own = likeness(forward, module, twin);
        equals = own > most ? 1 : equals + (own == most);
        if (own >= most && equals <= 1 + passed_over) {
            best = twin;
            most = own;
        }
    }
    return best;
}

static Copying copying_twin(Forward *forward, ModuleId module, ModuleId twin) {
    const Node *node = &forward->nodes[module];
    const Node *like = &forward->nodes[twin];
    Copying copying = copying_new(forward->scratch, forward->draft);
    copying.module = module;
    copying.twin = twin;
    copying.module_count = node->count == like->count ? node->count : 1;
    if (node->width > 0 && like->width > 0) {
        /* A convolutional network halves both sides of its picture as it doubles its channels. */
        double wider = (double)node->width / (double)like->width;
        copying.batch_factor =
            node->is_convolutional && node->width > like->width ? 1 / wider : wider;
        copying.weight_factor = (double)node->weight_bytes / (double)max_i64(like->weight_bytes, 1);
        /* More weights for the same outputs mean more inputs, and those are what is saved. In a
         * stage of several convolutions, only the first has more. */
        if (node->width == like->width && !(node->is_convolutional && node->count > 1)) {
            copying.batch_factor = copying.weight_factor;
        }
    }
    return copying;
}

static void copy_rest_of_call(Forward *forward, Copying *copying, RequestRange call, Moment first) {
    Draft *draft = forward->draft;
    uint32_t next = call.end;
    while (next < draft_requests(draft) && !is_traced(request_at(draft->run, next))) {
        next++;
    }
    Moment end = next < draft_requests(draft) ? request_at(draft->run, next)->born
                                              : draft->run->workload.end;
    copy_moments(copying, (Window){first, end - 1});
    while (forward->handed_on.count > 0) {
        draft_free(draft, forward->handed_on.items[--forward->handed_on.count]);
    }
    for (uint32_t i = call.first; i < call.end; i++) {
        if (!is_alive(draft, i) && copy_of_request(copying, i) != NO_INDEX) {
            VEC_PUSH(forward->scratch, &forward->handed_on, copy_of_request(copying, i));
        }
    }
}

static int64_t latest_activation_size(const Draft *draft) {
    enum { MOST_REQUESTS_BACK = 4 };
    int64_t size = 1;
    for (uint32_t back = 1; back <= min_size(MOST_REQUESTS_BACK, draft_requests(draft)); back++) {
        uint32_t request = draft_requests(draft) - back;
        size = follows_a_batch(draft->tensors.items[request])
                   ? max_i64(size, size_in(draft, request))
                   : size;
    }
    return size;
}

static bool is_output_layer(const Forward *forward, ModuleId module) {
    const Node *node = &forward->nodes[module];
    return is_of_kind(&forward->modules[module], "Linear") && node->widest && !node->is_in_block;
}

static bool gives_logits(const Forward *forward, ModuleId module) {
    return is_output_layer(forward, module) &&
           is_as_wide_as_vocabulary(forward->draft, forward->nodes[module].widest);
}

/* A layer after the repeated blocks gives a row for each token if it is as wide as the vocabulary,
 * and otherwise one for each sample. */
static void run_by_shape(Forward *forward, ModuleId module) {
    Draft *draft = forward->draft;
    const Node *node = &forward->nodes[module];
    const Weight *weight = node->widest;
    Sketch output = {latest_activation_size(draft),
                     CATEGORY_ACTIVATION,
                     {TENSOR_SAVED, (uint8_t)forward->scaling},
                     module};
    if (weight && weight->shape.dimensions > 1) {
        int element_size =
            is_mixed_precision(draft) ? 2 : (int)max_i64(weight->shape.element_size, 2);
        if (element_size < weight->shape.element_size &&
            !is_of_kind(&forward->modules[module], "Embedding")) {
            draft_make(draft, (Sketch){weight->bytes / 2,
                                       CATEGORY_AUTOCAST_COPY,
                                       {TENSOR_SAVED | TENSOR_CAST, SCALES_WITH_WEIGHTS, 2},
                                       module,
                                       .is_cached_cast = true});
        }
        output.tensor.element_size = (uint8_t)element_size;
        if (is_of_kind(&forward->modules[module], "Linear")) {
            bool is_for_each_row = node->is_in_block || gives_logits(forward, module);
            output.size = times(node->width * element_size,
                                (double)(is_for_each_row ? forward->rows : forward->samples));
        }
        forward->guessed_bytes += is_output_layer(forward, module) ? 0 : weight->bytes;
    }
    draft_make(draft, output);
}

static void run_module(Forward *forward, ModuleId module, int depth);

/* A list is not called itself, so an OOM between two of its members is not within it. */
static bool is_list_under_way(const Forward *forward, ModuleId id) {
    const Module *module = &forward->modules[id];
    return module->marker == 0 && !forward->nodes[id].is_cut &&
           (is_of_kind(module, "ModuleList") || is_of_kind(module, "Sequential"));
}

static void run_children(Forward *forward, ModuleId parent, int depth) {
    for (ModuleId id = forward->nodes[parent].first_child; id != 0;
         id = forward->nodes[id].next_sibling) {
        if (!was_called(&forward->nodes[id])) {
            run_module(forward, id, depth + 1);
        } else if (depth < DEEPEST_MODULE && is_list_under_way(forward, id)) {
            run_children(forward, id, depth + 1);
        }
    }
}

/* A part that embeds ids as its twin did is given other ids, which may be the model's largest. */
static bool is_second_tower(const Forward *forward, ModuleId module, ModuleId twin) {
    const Node *node = &forward->nodes[module];
    return forward->largest_input > 1 && node->count > 1 && node->embeds &&
           forward->nodes[twin].embeds;
}

static void run_module(Forward *forward, ModuleId module, int depth) {
    Draft *draft = forward->draft;
    Node *node = &forward->nodes[module];
    if (depth > DEEPEST_MODULE || draft_is_full(draft)) {
        draft_doubt(draft, COMPLETED_IN_PART);
        return;
    }
    uint32_t first = draft_requests(draft);
    ModuleId twin = is_output_layer(forward, module) ? 0 : best_twin(forward, module);
    if (twin != 0) {
        Copying copying = copying_twin(forward, module, twin);
        RequestRange call = forward->nodes[twin].call;
        if (is_second_tower(forward, module, twin)) {
            copying.batch_factor *= forward->largest_input;
            forward->guessed_bytes += node->weight_bytes;
        }
        forward->guessed_bytes += copying.weight_factor != 1 ? node->weight_bytes : 0;
        forward->guessed_picture |= copying.weight_factor != 1 && node->is_convolutional;
        copy_rest_of_call(forward, &copying, call, request_at(draft->run, call.first)->born);
    } else {
        if (node->widest) {
            run_by_shape(forward, module);
        }
        run_children(forward, module, depth);
    }
    if (draft_requests(draft) > first) {
        node->call = (RequestRange){first, draft_requests(draft)};
    }
    if (twin == 0) {
        offer_as_twin(forward, module);
    }
}

static void finish_cut_module(Forward *forward, ModuleId module, int depth) {
    Node *node = &forward->nodes[module];
    ModuleId twin = is_output_layer(forward, module) ? 0 : best_twin(forward, module);
    Copying copying = copying_twin(forward, module, twin);
    Moment reached =
        twin == 0 ? START : align_with_example(&copying, node->call, forward->nodes[twin].call);
    if (reached != START) {
        copy_rest_of_call(forward, &copying, forward->nodes[twin].call, reached + 1);
        return;
    }
    for (ModuleId id = node->first_child; id != 0 && depth < DEEPEST_MODULE;
         id = forward->nodes[id].next_sibling) {
        if (forward->nodes[id].is_cut) {
            finish_cut_module(forward, id, depth + 1);
        }
    }
    /* If the OOM came at the copy of a layer's weight, its output is still to come. */
    Draft *draft = forward->draft;
    if (node->widest && size_in(draft, draft->failed) == node->widest->bytes / 2 &&
        is_mixed_precision(draft)) {
        draft_free(draft, draft->failed);
        run_by_shape(forward, module);
    }
    run_children(forward, module, depth);
    node->call.end = draft_requests(draft);
    offer_as_twin(forward, module);
}

static void measure_input(Forward *forward, const TensorShape *input) {
    bool holds_ids = input->dtype && starts_with(input->dtype, "int");
    forward->samples = forward->rows = input->dimensions > 0 ? max_i64(input->sizes[0], 1) : 1;
    for (int i = 1; i < input->dimensions - !holds_ids; i++) {
        forward->rows = times(forward->rows, (double)input->sizes[i]);
    }
    if (!input->dtype) {
        draft_doubt(forward->draft, COMPLETED_IN_PART);
    }
}

static double elements_of(const TensorShape *shape) {
    double elements = 1;
    for (int i = 0; i < shape->dimensions; i++) {
        elements *= (double)max_i64(shape->sizes[i], 1);
    }
    return elements;
}

static void count_layers(const Forward *forward) {
    Completion *completion = forward->draft->completion;
    ModuleId block = 0;
    for (ModuleId id = forward->draft->modules.items[forward->draft->failed]; id != 0;
         id = forward->modules[id].parent) {
        block = forward->modules[id].is_block ? id : block;
    }
    ModuleId first = block != 0 ? forward->nodes[forward->modules[block].parent].first_child : 0;
    for (ModuleId id = first; id != 0; id = forward->nodes[id].next_sibling) {
        bool is_alike =
            text_equal(forward->modules[id].class_name, forward->modules[block].class_name);
        completion->layers += is_alike;
        completion->layers_done += is_alike && was_called(&forward->nodes[id]) && id != block;
    }
}

/* A model that is trained and has never run must be yet to come, as after a frozen encoder. */
static void run_models(Forward *forward, bool trains) {
    Node *nodes = forward->nodes;
    for (ModuleId id = nodes[0].first_child; id != 0; id = nodes[id].next_sibling) {
        if (nodes[id].is_cut) {
            finish_cut_module(forward, id, 0);
        }
    }
    for (ModuleId id = nodes[0].first_child; id != 0 && trains; id = nodes[id].next_sibling) {
        if (!nodes[id].has_run && nodes[id].is_trained) {
            run_module(forward, id, 0);
        }
    }
}

void finish_modules(Draft *draft) {
    Arena *scratch = arena_new(draft->arena);
    const Pass *pass = &VEC_LAST(&draft->program.passes);
    const Setup *setup = &draft->facts->setup;
    Stage stage = pass->stage;
    RequestRange range = pass_requests(&draft->program, pass);
    Forward forward = {scratch,
                       draft,
                       draft->facts->modules.items,
                       outline_model(scratch, draft, range),
                       {.arena = scratch},
                       .scaling =
                           stage == STAGE_EVALUATION ? SCALES_WITH_EVAL_BATCH : SCALES_WITH_BATCH};
    measure_input(&forward, setup->had_grad_at_oom == ANSWER_NO || !setup->input.dtype
                                ? &setup->eval_input
                                : &setup->input);
    if (stage == STAGE_TRAINING) {
        forward.largest_input = elements_of(&setup->largest_input) / elements_of(&setup->input);
    }
    ModuleId count = (ModuleId)draft->facts->modules.count;
    for (ModuleId id = 1; id < count; id++) {
        if (!forward.nodes[id].is_cut) {
            offer_as_twin(&forward, id);
        }
    }
    count_layers(&forward);
    run_models(&forward, stage == STAGE_TRAINING);
    ModuleId last_layer = 0;
    for (ModuleId id = 1; id < count; id++) {
        last_layer =
            was_called(&forward.nodes[id]) && is_output_layer(&forward, id) ? id : last_layer;
    }
    if (last_layer != 0 && gives_logits(&forward, last_layer)) {
        finish_loss(draft, times(forward.rows, (double)forward.nodes[last_layer].width));
    }
    bool is_rough = forward.guessed_picture ||
                    forward.guessed_bytes > forward.nodes[0].weight_bytes / ROUGH_FRACTION;
    draft_doubt(draft, is_rough ? COMPLETED_ROUGHLY : COMPLETED_BY_FACTS);
    arena_free(scratch);
}
