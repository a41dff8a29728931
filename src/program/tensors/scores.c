/* Scores come in a run, from one product to the next. Autocast widens and narrows them and a mask
 * takes a byte each, so the blocks of a run differ in size by a factor of two or four. */
#include "program/tensors/scores.h"

#include "allocator/rules.h"
#include "program/timeline/repeats.h"

enum {
    /* Scaling, masking and a softmax that is written out take no more requests than this. */
    MOST_REQUESTS_AROUND = 24,
    /* A softmax's sums and a broadcast mask are below this part of the scores. */
    SMALL_FRACTION = 8,
    /* Queries, keys and up to two blocks of a mask come just before the product. */
    MOST_REQUESTS_BACK = 4,
    /* Scores that do not fit dwarf the keys before them, which a feed-forward layer's do not. */
    FAR_LARGER = 4,
};

/* The part of a forward pass that is searched. */
typedef struct {
    const Account *account;
    RequestRange pass;
    Moment pass_end;
} Stretch;

static const Request *request_of(const Stretch *stretch, uint32_t request) {
    return request_at(stretch->account->program->run, request);
}

static bool has_cue(const Stretch *stretch, uint32_t request, uint32_t cues) {
    return request_has(stretch->account->program, request, cues);
}

static bool has_operators(const Stretch *stretch) {
    return stretch->account->program->cues->has_native_frames;
}

static bool is_small(const Stretch *stretch, uint32_t request, int64_t size) {
    return !is_routine(stretch->account->program, request) ||
           request_of(stretch, request)->size * SMALL_FRACTION <= size;
}

/* A failed request's size is rounded up. */
static bool is_part(int64_t size, int64_t parts, int64_t whole) {
    return size * parts <= whole && whole - size * parts < BLOCK_ALIGNMENT;
}

static bool is_product(const Stretch *stretch, uint32_t request, uint32_t kind) {
    return has_cue(stretch, request, kind) && !has_cue(stretch, request, CUE_CAST);
}

/* Queries and keys may have half the size of the scores, but those are saved, and scores that have
 * yet to be widened are not. */
static bool precedes_softmax(const Stretch *stretch, uint32_t request, int64_t size) {
    const Request *earlier = request_of(stretch, request);
    return is_part(earlier->size, 1, size) ||
           (is_part(earlier->size, 2, size) &&
            (has_operators(stretch) || earlier->freed <= stretch->pass_end));
}

static bool is_layer_of_weights(const Stretch *stretch, uint32_t request) {
    const Account *account = stretch->account;
    StackId stack = request_of(stretch, request)->stack;
    return has_role(account, request, TENSOR_CAST) ||
           stack_runs_through(account->attribution, stack, "torch/nn/modules/linear.py", "") ||
           stack_runs_through(account->attribution, stack, "torch/nn/modules/rnn.py", "");
}

/* To multiply heads that were transposed, the line of the product first copies queries and keys.
 * It needs both at once, whereas a normalisation makes one small block from another. */
static bool follows_two_copies(const Stretch *stretch, uint32_t end, StackId product,
                               int64_t size) {
    const Program *program = stretch->account->program;
    if (end < stretch->pass.first + 2) {
        return false;
    }
    Moment multiplied =
        end < stretch->pass.end ? request_of(stretch, end)->born : stretch->pass_end;
    for (uint32_t i = end - 2; i < end; i++) {
        if (line_of_request(program, i) != program->cues->of_stack[product].line ||
            request_of(stretch, i)->freed < multiplied || request_of(stretch, i)->size * 2 > size ||
            !is_routine(program, i)) {
            return false;
        }
    }
    if (end > stretch->pass.first + 2 && has_role(stretch->account, end - 3, TENSOR_CAST) &&
        line_of_request(program, end - 3) == program->cues->of_stack[product].line) {
        return false;
    }
    /* Autocast's copies of an input and its weights also come in twos, but seldom in one size. */
    return (request_of(stretch, end - 2)->size == request_of(stretch, end - 1)->size ||
            has_cue(stretch, end - 1, CUE_FUNCTIONAL)) &&
           !is_layer_of_weights(stretch, end - 2) && !is_layer_of_weights(stretch, end - 1);
}

/* The product of queries and keys that leads to a block of this size, or NO_INDEX. A classifier's
 * softmax follows a plain product. */
static uint32_t first_of_run(const Stretch *stretch, uint32_t before, int64_t size) {
    uint32_t first = NO_INDEX;
    for (uint32_t i = before; i-- > stretch->pass.first && before - i <= MOST_REQUESTS_AROUND;) {
        if (precedes_softmax(stretch, i, size) && is_routine(stretch->account->program, i)) {
            if (is_product(stretch, i, CUE_MATMUL)) {
                return has_cue(stretch, i, CUE_BATCHED_MATMUL) ? i : NO_INDEX;
            }
            first = i;
            if (!has_operators(stretch) &&
                follows_two_copies(stretch, i, request_of(stretch, i)->stack,
                                   request_of(stretch, i)->size)) {
                break;
            }
        } else if (!is_small(stretch, i, size)) {
            break;
        }
    }
    bool is_plausible = first != NO_INDEX && !has_operators(stretch) &&
                        !has_cue(stretch, first, CUE_SOFTMAX) &&
                        !is_layer_of_weights(stretch, first);
    return is_plausible ? first : NO_INDEX;
}

/* Queries or keys are among the last blocks before a run, though a mask may be built after them. */
static bool has_size_of_queries(const Stretch *stretch, uint32_t first, int64_t size) {
    for (uint32_t i = first; i-- > stretch->pass.first && first - i <= MOST_REQUESTS_BACK;) {
        if (request_of(stretch, i)->size == size && size > BLOCK_ALIGNMENT) {
            return true;
        }
    }
    return false;
}

/* The values or the result have the size of the queries. A mask may have it too. */
static bool is_past_run(const Stretch *stretch, uint32_t first, uint32_t request, int64_t size) {
    int64_t own = request_of(stretch, request)->size;
    bool is_like_queries = own != size && has_size_of_queries(stretch, first, own) &&
                           !has_cue(stretch, request, CUE_SOFTMAX | CUE_MASK);
    return has_operators(stretch) ? is_product(stretch, request, CUE_MATMUL) ||
                                        (is_like_queries && !is_small(stretch, request, size))
                                  : is_like_queries || is_layer_of_weights(stretch, request);
}

static uint32_t end_of_run(const Stretch *stretch, uint32_t first, uint32_t softmax) {
    int64_t size = request_of(stretch, softmax)->size;
    uint32_t end = softmax + 1;
    for (uint32_t i = end; i < stretch->pass.end && i - softmax <= MOST_REQUESTS_AROUND; i++) {
        int64_t own = request_of(stretch, i)->size;
        bool is_score = own == size || own * 2 == size || own * 4 == size;
        if (is_past_run(stretch, first, i, size) || !(is_score || is_small(stretch, i, size))) {
            break;
        }
        end = is_score ? i + 1 : end;
    }
    return end;
}

/* The two products of a feed-forward block are made by one line of a layer that is called twice. */
static bool is_second_product(const Stretch *stretch, uint32_t first, uint32_t second) {
    const Account *account = stretch->account;
    bool shares_line = innermost_line(account->attribution, request_of(stretch, first)->stack) ==
                       innermost_line(account->attribution, request_of(stretch, second)->stack);
    return !is_layer_of_weights(stretch, second) &&
           (!shares_line ||
            line_of_request(account->program, first) == line_of_request(account->program, second) ||
            has_cue(stretch, first, CUE_FUNCTIONAL));
}

/* Python's stacks do not show Tensor.softmax(), nor what scaled_dot_product_attention falls back
 * to. Their run starts with those copies, and a block like one of them follows it. Returns its
 * largest block, or NO_INDEX. */
static uint32_t unnamed_softmax(const Stretch *stretch, uint32_t product) {
    const Request *request = request_of(stretch, product);
    if (!follows_two_copies(stretch, product, request->stack, request->size)) {
        return NO_INDEX;
    }
    uint32_t softmax = product;
    uint32_t end = (uint32_t)min_size(stretch->pass.end, (size_t)product + MOST_REQUESTS_AROUND);
    for (uint32_t i = product + 1; i < end; i++) {
        int64_t size = request_of(stretch, i)->size;
        if (size == request->size || size == request->size * 2) {
            softmax = size >= request_of(stretch, softmax)->size ? i : softmax;
        } else if (softmax != product && !has_cue(stretch, i, CUE_MASK) &&
                   (size == request_of(stretch, product - 1)->size ||
                    size == request_of(stretch, product - 2)->size)) {
            return is_second_product(stretch, product, i) ? softmax : NO_INDEX;
        } else if (size > request->size) {
            break;
        }
    }
    return NO_INDEX;
}

static bool lies_in_layer(const LayerVec *layers, uint32_t request) {
    size_t ended = COUNT_UP_TO(layers, requests.end, request);
    return ended < layers->count && request >= layers->items[ended].requests.first;
}

typedef struct {
    uint32_t first; /* NO_INDEX if there is no run */
    uint32_t softmax;
} ScoreRun;

static ScoreRun run_at(const Stretch *stretch, uint32_t request) {
    if (has_cue(stretch, request, CUE_SOFTMAX)) {
        return (ScoreRun){first_of_run(stretch, request, request_of(stretch, request)->size),
                          request};
    }
    uint32_t softmax = has_operators(stretch) ? NO_INDEX : unnamed_softmax(stretch, request);
    return (ScoreRun){softmax == NO_INDEX ? NO_INDEX : request, softmax};
}

static bool shows_product(const Stretch *stretch, uint32_t first) {
    const Request *product = request_of(stretch, first);
    return has_operators(stretch) ||
           follows_two_copies(stretch, first, product->stack, product->size);
}

const bool *scores_of_pass(Arena *arena, const Account *account, LayerFinder *finder,
                           const Pass *pass) {
    const Program *program = account->program;
    Stretch stretch = {account, pass_requests(program, pass), pass_moments(program, pass).last};
    if (has_operators(&stretch) && !program->cues->shows_softmax) {
        return NULL;
    }
    const LayerVec *layers = NULL;
    bool *flags = NULL;
    for (uint32_t i = stretch.pass.first; i < stretch.pass.end; i++) {
        ScoreRun run = run_at(&stretch, i);
        if (run.first == NO_INDEX) {
            continue;
        }
        if (!shows_product(&stretch, run.first)) {
            layers = layers ? layers : layers_of_pass(finder, pass);
            if (!lies_in_layer(layers, i)) {
                continue;
            }
        }
        flags = flags ? flags : NEW_ARRAY(arena, bool, stretch.pass.end - stretch.pass.first);
        uint32_t end = end_of_run(&stretch, run.first, run.softmax);
        for (uint32_t k = run.first; k < end; k++) {
            flags[k - stretch.pass.first] =
                !is_small(&stretch, k, request_of(&stretch, run.softmax)->size);
        }
        i = end - 1;
    }
    return flags;
}

uint32_t unfinished_scores(const Account *account, const Visit *cut, const FailedRequest *failure) {
    Stretch stretch = {account, {cut->first_request, cut->end_request}, cut->moments.last};
    const Cues *cues = account->program->cues;
    if (cut->first_request == cut->end_request) {
        return NO_INDEX;
    }
    bool is_far_larger =
        failure->size >= FAR_LARGER * request_of(&stretch, cut->end_request - 1)->size;
    if (is_far_larger &&
        (cues->has_native_frames
             ? stack_has(cues, failure->stack, CUE_BATCHED_MATMUL)
             : follows_two_copies(&stretch, cut->end_request, failure->stack, failure->size))) {
        return cut->end_request;
    }
    uint32_t first = first_of_run(&stretch, cut->end_request, failure->size);
    bool is_attention = first != NO_INDEX && first > cut->first_request &&
                        request_of(&stretch, first - 1)->size * 2 <= failure->size &&
                        shows_product(&stretch, first);
    return is_attention ? first : NO_INDEX;
}
