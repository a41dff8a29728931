/* The bytes in each tensor's elements, where the recorder did not see them. A trace holds no data
 * types, but a block that is converted shows as one of twice or half its size. */
#include "program/tensors/tensors.h"
#include "program/timeline/repeats.h"
#include "program/timeline/size_counts.h"

enum { BYTE = 1, HALF = 2, FLOAT = 4 };

/* A weight's copy is followed by that of the input, and by their product. */
enum { REQUESTS_AFTER_A_CAST = 2 };

typedef struct {
    const Account *account;
    bool has_autocast;
    int usual;            /* the element size of most weights; 0 if it is unknown */
    SizeCounts casts;     /* by the size of the weight */
    SizeCounts gradients; /* counted only under autocast */
    SizeCounts weights;   /* gives the element size of the weights of a size */
    SizeCounts wide;      /* under autocast: the float32 activations, less the others */
} Precision;

static int64_t size_of(const Precision *precision, uint32_t tensor) {
    return size_of_tensor(precision->account->program->run, tensor);
}

static void infer(const Precision *precision, uint32_t index, int element_size) {
    Tensor *tensor = &precision->account->tensors.items[index];
    if (!(tensor->recorded & RECORDED_ELEMENT_SIZE)) {
        tensor->element_size = (uint8_t)element_size;
    }
}

/* That of the weights that have most of the bytes, or 0. */
static int recorded_element_size(const ProgramFacts *facts) {
    double wide = 0;
    double narrow = 0;
    for (size_t i = 0; i < facts->weights.count; i++) {
        const Weight *weight = &facts->weights.items[i];
        wide += weight->shape.element_size >= FLOAT ? (double)weight->bytes : 0;
        narrow += weight->shape.element_size < FLOAT ? (double)weight->bytes : 0;
    }
    return wide + narrow == 0 ? 0 : wide > narrow ? FLOAT : HALF;
}

/* Without autocast, a model of half precision shows by the time of its backward pass: its loss is
 * a scalar of two bytes, or its logits are widened. */
static int inferred_element_size(const Account *account) {
    const Program *program = account->program;
    bool has_backward = false;
    for (uint32_t i = 0; i < request_count(program->run); i++) {
        if (request_at(program->run, i)->size == HALF || has_role(account, i, TENSOR_WIDENED)) {
            return HALF;
        }
        has_backward |= program->lives[i].made_in == PHASE_BACKWARD;
    }
    return has_backward ? FLOAT : 0;
}

static Precision learn_precision(Arena *arena, const Account *account) {
    SizeCounts none = {.ids = {.arena = arena}};
    Precision precision = {account, .casts = none, .gradients = none, .weights = none,
                           .wide = none};
    for (uint32_t i = 0; i < request_count(account->program->run); i++) {
        if (has_role(account, i, TENSOR_CAST)) {
            ++*size_count_of(&precision.casts, size_of(&precision, i) * 2);
        }
    }
    precision.has_autocast = precision.casts.counts.count > 0;
    for (uint32_t i = 0; precision.has_autocast && i < request_count(account->program->run); i++) {
        if (account->tensors.categories[i] == CATEGORY_GRADIENT &&
            !has_role(account, i, TENSOR_CAST)) {
            ++*size_count_of(&precision.gradients, size_of(&precision, i));
        }
    }
    precision.usual = recorded_element_size(&account->program->recording->snapshot->facts);
    if (precision.usual == 0) {
        precision.usual = precision.has_autocast ? FLOAT : inferred_element_size(account);
    }
    return precision;
}

/* Under autocast, a frozen weight that needs no copy has half precision already. */
static int element_size_of_weight(const Precision *precision, int64_t size) {
    if (!precision->has_autocast) {
        return precision->usual;
    }
    bool is_trained =
        precision->gradients.counts.count == 0 || size_count(&precision->gradients, size) > 0;
    return is_trained || size_count(&precision->casts, size) > 0 ? FLOAT : HALF;
}

static void infer_weights(Precision *precision) {
    const Tensors *tensors = &precision->account->tensors;
    for (uint32_t i = 0; i < tensors->count; i++) {
        if (tensors->categories[i] == CATEGORY_PARAMETER) {
            infer(precision, i, element_size_of_weight(precision, size_of(precision, i)));
            int64_t *widest = size_count_of(&precision->weights, size_of(precision, i));
            *widest = max_i64(*widest, tensors->items[i].element_size);
        }
    }
}

/* Gradients, state and an optimizer's temporaries are like the weights of their size. */
static int element_size_beside_weights(const Precision *precision, uint32_t tensor) {
    const Account *account = precision->account;
    Category category = account->tensors.categories[tensor];
    int64_t size = size_of(precision, tensor);
    if (has_role(account, tensor, TENSOR_CAST)) {
        return HALF;
    }
    int of_weight = (int)size_count(&precision->weights, size);
    if (of_weight > 0) {
        return of_weight;
    }
    if (category == CATEGORY_OPTIMIZER_STATE &&
        size_count(&precision->weights, size * FLOAT) == FLOAT) {
        return BYTE;
    }
    return size_count(&precision->casts, size * 2) > 0 ? HALF : precision->usual;
}

/* Under autocast a layer with weights is given half precision, and returns it. One that is written
 * out is known by the copy of its weight, which is made beside them. */
static bool is_of_layer(const Precision *precision, uint32_t request) {
    const Account *account = precision->account;
    const Program *program = account->program;
    if (!is_routine(program, request) || has_role(account, request, TENSOR_CAST)) {
        return false;
    }
    for (uint32_t i = request; i-- > 0 && request - i <= REQUESTS_AFTER_A_CAST &&
                               line_of_request(program, i) == line_of_request(program, request);) {
        if (has_role(account, i, TENSOR_CAST)) {
            return true;
        }
    }
    return request_has(program, request, CUE_LINEAR | CUE_MATMUL) &&
           !request_has(program, request, CUE_BATCHED_MATMUL);
}

/* The first large block of a layer from this request on, or the end. */
static uint32_t next_input(const Precision *precision, uint32_t request, uint32_t end) {
    while (request < end && (size_of(precision, request) * 2 < LARGE_PARAMETER ||
                             !is_of_layer(precision, request))) {
        request++;
    }
    return request;
}

/* The first of the logits or of the scores is a product, and so has half precision. */
static bool begins_run(const Account *account, uint32_t request, int64_t last_narrow) {
    TensorRole roles = TENSOR_LOGITS | TENSOR_SCORE;
    return has_role(account, request, roles) && request > 0 &&
           !has_role(account, request - 1, roles) &&
           request_at(account->program->run, request)->size > last_narrow * 2;
}

/* A block is float32 if it is twice as large as what the last layer returned, or as what the next
 * is given. So are logits and scores that are twice as large as the first of them. */
static void infer_under_autocast(Precision *precision, RequestRange range) {
    const Account *account = precision->account;
    int64_t last_narrow = 0;
    uint32_t next = range.first;
    for (uint32_t i = range.first; i < range.end; i++) {
        int64_t size = size_of(precision, i);
        if (!is_routine(account->program, i) || scales_with(account, i, SCALES_WITH_WEIGHTS)) {
            continue;
        }
        next = next > i ? next : next_input(precision, i + 1, range.end);
        if (is_of_layer(precision, i) || begins_run(account, i, last_narrow)) {
            last_narrow = size;
        }
        bool is_wide =
            size != last_narrow && (size == last_narrow * 2 ||
                                    (next < range.end && size == size_of(precision, next) * 2) ||
                                    (has_role(account, i, TENSOR_LOGITS) && size > last_narrow));
        infer(precision, i, is_wide ? FLOAT : HALF);
        *size_count_of(&precision->wide, size) += is_wide ? 1 : -1;
    }
}

static int element_size_of_activation(const Precision *precision, uint32_t tensor) {
    const Account *account = precision->account;
    if (precision->has_autocast) {
        return size_count(&precision->wide, size_of(precision, tensor)) > 0 ? FLOAT : HALF;
    }
    /* Dropout makes its mask, and then its result. */
    bool is_mask = tensor + 1 < request_count(account->program->run) &&
                   request_has(account->program, tensor, CUE_MASK) &&
                   size_of(precision, tensor + 1) == size_of(precision, tensor) * precision->usual;
    return is_mask ? BYTE : precision->usual;
}

void find_element_sizes(Arena *arena, const Account *account) {
    const Program *program = account->program;
    Precision precision = learn_precision(arena, account);
    infer_weights(&precision);
    for (size_t i = 0; i < program->passes.count && precision.has_autocast; i++) {
        infer_under_autocast(&precision, pass_requests(program, &program->passes.items[i]));
    }
    for (uint32_t i = 0; i < account->tensors.count; i++) {
        if (account->tensors.items[i].element_size != 0 ||
            scales_with(account, i, SCALES_WITH_NOTHING)) {
            continue;
        }
        infer(&precision, i,
              scales_with(account, i, SCALES_WITH_WEIGHTS)
                  ? element_size_beside_weights(&precision, i)
                  : element_size_of_activation(&precision, i));
    }
}
