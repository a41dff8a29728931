/* One function for each kind of change, and what they share. */
#ifndef SNAPVIZ_CHANGES_EDITORS_H
#define SNAPVIZ_CHANGES_EDITORS_H

#include "changes/change.h"
#include "program/repeats.h"
#include "program/roles.h"

typedef struct {
    Arena *scratch;
    Edit *edit;
    const Program *program;
    const Run *run;
    const uint8_t *categories;
    const Account *account;
    double factor;
    ChangeClues clues;
} Editor;

void zero_gradients_first(Editor *editor);
void release_outputs(Editor *editor);
void fuse_optimizer(Editor *editor);
void fix_leaks(Editor *editor);
void keep_no_graph(Editor *editor);
void load_on_cpu(Editor *editor);
void drop_attention_scores(Editor *editor);
void checkpoint_layers(Editor *editor);
void scale_batch(Editor *editor);
void empty_cache_before_capture(Editor *editor);

/* When a block would go if no backward pass were to need it: once the next few are made from it. */
Moment end_of_use(const Editor *editor, uint32_t request, uint32_t end_request, Moment latest);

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
