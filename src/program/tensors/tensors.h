/* One description of each tensor, from the recorder's facts first and from inference second.
 * Categories, changes and views only read it.
 *
 * A tensor's index is that of its request. The failed requests follow those that were served. */
#ifndef SNAPVIZ_PROGRAM_TENSORS_TENSORS_H
#define SNAPVIZ_PROGRAM_TENSORS_TENSORS_H

#include "program/growth/growth.h"

typedef enum {
    TENSOR_SAVED = 1 << 0,    /* for a backward pass */
    TENSOR_OUTPUT = 1 << 1,   /* of a call of the model, or of a loss */
    TENSOR_SCORE = 1 << 2,    /* one of attention's score matrices, or the gradient of one */
    TENSOR_LOGITS = 1 << 3,   /* as wide as the output layer, which their gradients are too */
    TENSOR_CAST = 1 << 4,     /* a weight's copy in another precision */
    TENSOR_UNCACHED = 1 << 5, /* such a copy, which autocast does not keep until it is left */
    TENSOR_WIDENED = 1 << 6,  /* logits that the program itself converts to float32 */
    TENSOR_UNOWNED = 1 << 7,  /* a gradient that no optimizer uses */
} TensorRole;

typedef enum {
    SCALES_WITH_NOTHING,
    SCALES_WITH_WEIGHTS,
    SCALES_WITH_BATCH,
    SCALES_WITH_EVAL_BATCH,
    SCALING_COUNT,
} Scaling;

typedef enum {
    RECORDED_CATEGORY = 1 << 0,
    RECORDED_ROLES = 1 << 1,
    RECORDED_ELEMENT_SIZE = 1 << 2,
} RecordedPart;

typedef struct {
    uint8_t roles;
    uint8_t scaling;
    uint8_t element_size; /* 0 where it is unknown */
    uint8_t recorded;     /* the parts that are facts; the others are inferred, or unknown */
} Tensor;

typedef struct {
    uint8_t *categories;
    Tensor *items;
    ModuleId *modules; /* NULL unless the recorder named modules */
    uint32_t count;
} Tensors;

/* All that is known of what a program did on a device. */
typedef struct Account {
    const Program *program;
    const Attribution *attribution;
    const Growths *growths;
    Tensors tensors;
    /* For a completed run: the account that it continues, and the OOM at which it does. */
    const struct Account *recorded;
    Moment cut;
} Account;

/* Fills in the account's table. */
void describe_tensors(Arena *arena, Account *account);

static inline bool has_role(const Account *account, uint32_t tensor, TensorRole role) {
    return (account->tensors.items[tensor].roles & role) != 0;
}

static inline bool scales_with(const Account *account, uint32_t tensor, Scaling scaling) {
    return account->tensors.items[tensor].scaling == scaling;
}

static inline uint32_t tensor_of_failure(const Run *run, size_t failure) {
    return (uint32_t)(request_count(run) + failure);
}

static inline int64_t size_of_tensor(const Run *run, uint32_t tensor) {
    size_t served = request_count(run);
    return tensor < served ? request_at(run, tensor)->size
                           : run->workload.failures.items[tensor - served].size;
}

static inline StackId stack_of_tensor(const Run *run, uint32_t tensor) {
    size_t served = request_count(run);
    return tensor < served ? request_at(run, tensor)->stack
                           : run->workload.failures.items[tensor - served].stack;
}

/* The name, shape, dtype and holder that `snapviz record` saw a request to have, or NULL. */
static inline const TensorLabel *label_of(const Account *account, uint32_t tensor) {
    return known_label(&account->program->recording->known, tensor);
}

void apply_recorded_categories(const Recording *recording, uint8_t *categories);

/* The stages of describe_tensors() that follow the categories. */
void apply_recorded_labels(Arena *arena, Account *account);
void find_casts(Arena *arena, const Account *account);
void find_scores(Arena *arena, const Account *account);
void find_logits(const Account *account);
void find_scalings(Arena *arena, const Account *account);
void find_element_sizes(Arena *arena, const Account *account);
void find_unowned_gradients(Arena *arena, const Account *account);

#endif
