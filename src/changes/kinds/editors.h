/* One function for each kind of change, and what they share. */
#ifndef SNAPVIZ_CHANGES_KINDS_EDITORS_H
#define SNAPVIZ_CHANGES_KINDS_EDITORS_H

#include "changes/kinds/change.h"
#include "program/timeline/repeats.h"
#include "program/timeline/roles.h"

typedef struct {
    Arena *scratch;
    Edit *edit;
    const Program *program;
    const Run *run;
    const uint8_t *categories;
    const Account *account;
    double value;  /* of the change's parameter */
    Moment moment; /* that the clues are for */
    ChangeClues clues;
} Editor;

#define PROTOTYPE_OF_ROW(kind, name, parameter, basis, price, offer, apply)                        \
    void apply(Editor *editor);
EACH_CHANGE(PROTOTYPE_OF_ROW)

/* When a block would go if no backward pass were to need it: once the next few are made from it. */
Moment end_of_use(const Editor *editor, uint32_t request, uint32_t end_request, Moment latest);

/* An edit that finds nothing to work on stays empty. */
void scale_all(Editor *editor, Scaling scaling, double factor);

/* The same for a block that a backward pass was to need. Autocast keeps a weight's copy in its
 * cache until it is left, which is taken to be at the end of the pass. */
Moment end_of_saved(const Editor *editor, const Pass *pass, uint32_t request, uint32_t end_request,
                    Moment latest);

bool uses_autocast(const Editor *editor);
/* Whether most of what grows is made in an evaluation. */
bool evaluation_gathers(const Editor *editor);
/* The libraries that the model which trains is made of. */
Frameworks frameworks_of_model(const Editor *editor);
/* Whether any stack has a Python frame whose path in its package and whose function begin so. */
bool shows_frame(const Editor *editor, const char *path, const char *function);
bool has_batch_norm(const Editor *editor);

static inline const Setup *setup_of(const Editor *editor) {
    return &editor->program->recording->snapshot->facts.setup;
}

static inline bool is_optimizer_temporary(const Editor *editor, uint32_t request) {
    return editor->categories[request] == CATEGORY_TEMPORARY &&
           (request_has(editor->program, request, CUE_OPTIMIZER) ||
            (editor->program->lives[request].made_in == PHASE_OPTIMIZER &&
             scales_with(editor->account, request, SCALES_WITH_WEIGHTS)));
}

/* The last that began before a moment, or NULL. */
const Pass *pass_before(const Program *program, Moment moment);
/* Takes away the older activations that are like those which the edit no longer keeps past `end`.
 * `trains` says whether they must be ones that a backward pass frees. */
void edit_older_pass_like(Editor *editor, RequestRange range, Moment end, Answer trains);

static inline bool is_older_activation(const Editor *editor, uint32_t index) {
    const Request *request = request_at(editor->run, index);
    return editor->categories[index] == CATEGORY_ACTIVATION && request->older &&
           !request->is_amount;
}

static inline bool runs_through(const Editor *editor, StackId id, const char *path,
                                const char *function) {
    return stack_runs_through(editor->account->attribution, id, path, function);
}

static inline const StackCues *cues_of_stack(const Editor *editor, StackId stack) {
    return &editor->program->cues->of_stack[stack];
}

/* The user's line that called the model, or ran the loss, in a visit. */
static inline FrameId line_of_visit(const Editor *editor, const Visit *visit) {
    return visit->first_request < visit->end_request
               ? cues_of_stack(editor, request_at(editor->run, visit->first_request)->stack)->caller
               : 0;
}

#endif
