/* The parts of complete_run(), each of which adds one thing that must still come. */
#ifndef SNAPVIZ_PROGRAM_COMPLETION_PARTS_H
#define SNAPVIZ_PROGRAM_COMPLETION_PARTS_H

#include "base/text.h"
#include "program/completion/draft.h"

/* About this share of what a transformer's or a convolutional block makes is saved. */
#define SAVED_SHARE 0.6

/* A call that keeps fewer blocks than this may only have returned them. */
enum { FEWEST_BLOCKS_OF_A_GRAPH = 4 };

/* Finishes the step, or failing that the pass, as an earlier one went. False if there is none. */
bool follow_example(Draft *draft);
/* Whether there is a cache of keys and values, which grows for as long as the reply does. */
bool fills_cache(const Draft *draft);
/* Copies a pass whole. With `is_new_step`, the gradients go just before its backward pass. */
void repeat_pass(Draft *draft, size_t index, bool is_new_step);

/* These finish the last pass's forward part, by the recorder's modules or else by the weights'
 * sizes. */
void finish_modules(Draft *draft);
void finish_layers(Draft *draft);
/* The loss over logits of this many numbers, as far as the last pass has yet to compute it. */
void finish_loss(Draft *draft, int64_t numbers);

/* A trained weight, as far as its gradient and its state depend on it. */
typedef struct {
    int64_t bytes;
    uint8_t element_size;
    ModuleId module;
    const OptimizerFacts *optimizer; /* NULL where unknown */
    bool is_tied;
} Learner;

typedef VEC(Learner) LearnerVec;

/* In the order of the model. Empty where nothing shows which weights are trained. */
LearnerVec find_learners(Arena *scratch, Draft *draft);
/* Runs or finishes the last pass's backward pass. */
void finish_backward(Draft *draft, const LearnerVec *learners);
/* Runs or finishes the optimizer's first step. */
void finish_update(Draft *draft, const LearnerVec *learners);

/* A pass of one stage, made from one of the other. */
void evaluate_like(Draft *draft, size_t training_pass);
void train_like(Draft *draft, size_t evaluation_pass);

static inline bool is_mixed_precision(const Draft *draft) {
    return draft->facts->setup.precision && text_equal(draft->facts->setup.precision, "mixed");
}

static inline bool runs_under_trainer(const Draft *draft) {
    return uses_framework(draft->program.cues->frameworks, FRAMEWORK_TRAINER);
}

#endif
