#include "program/completion/optimizers.h"

#include "base/text.h"

#include <string.h>

/* The first whose name is a part of the class's applies, so "Adam" stands for AdamW too. */
static const struct {
    const char *name;
    const char *path; /* in torch.optim, or NULL */
    int states;
    int temporaries;
} optimizers[] = {
    {"Adafactor", "torch/optim/_adafactor.py", 0, 1},
    {"adafactor", NULL, 0, 1},
    {"Adadelta", "torch/optim/adadelta.py", 2, 2},
    {"Adagrad", "torch/optim/adagrad.py", 1, 2},
    {"Adam", "torch/optim/adam", 2, 1},
    {"adam", NULL, 2, 1},
    {"RMSprop", "torch/optim/rmsprop.py", 1, 1},
    {"Lion", NULL, 1, 0},
    {"lion", NULL, 1, 0},
    {"Muon", "torch/optim/_muon.py", 1, 0},
    {"SGD", "torch/optim/sgd.py", 0, 0},
    {"sgd", NULL, 0, 0},
};

OptimizerNeeds needs_of_optimizer(const OptimizerFacts *optimizer) {
    const char *name = optimizer && optimizer->class_name ? optimizer->class_name : "";
    for (size_t i = 0; i < COUNT_OF(optimizers); i++) {
        if (!strstr(name, optimizers[i].name)) {
            continue;
        }
        bool has_momentum_buffer =
            optimizer->has_momentum == ANSWER_YES && optimizers[i].states < 2;
        bool is_torchs = optimizer->package && text_equal(optimizer->package, "torch");
        bool works_on_all =
            is_torchs && optimizer->is_fused != ANSWER_YES && optimizer->uses_foreach != ANSWER_NO;
        return (OptimizerNeeds){
            optimizers[i].states + has_momentum_buffer + (optimizer->is_amsgrad == ANSWER_YES),
            strstr(name, "8bit") ? 1 : 0, works_on_all ? optimizers[i].temporaries : 0, true};
    }
    return (OptimizerNeeds){0};
}

OptimizerNeeds needs_by_stack(const Attribution *attribution, StackId stack) {
    bool works_on_all = stack_runs_through(attribution, stack, "torch/optim/", "_multi_tensor");
    for (size_t i = 0; i < COUNT_OF(optimizers); i++) {
        if (optimizers[i].path && stack_runs_through(attribution, stack, optimizers[i].path, "")) {
            return (OptimizerNeeds){optimizers[i].states, 0,
                                    works_on_all ? (int)max_i64(optimizers[i].temporaries, 1) : 0,
                                    true};
        }
    }
    return (OptimizerNeeds){0};
}

int64_t state_block_size(OptimizerNeeds needs, int64_t weight_bytes, int element_size) {
    bool is_narrow = needs.state_element_size > 0 && element_size > 0;
    return is_narrow ? weight_bytes / element_size * needs.state_element_size : weight_bytes;
}
