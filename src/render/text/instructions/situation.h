/* All that the words for a change depend on. */
#ifndef SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_SITUATION_H
#define SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_SITUATION_H

#include "findings/study.h"

typedef struct {
    Arena *arena;
    const Plan *plan;     /* the changes that are made together */
    const Advice *advice; /* the one of them that is being worded */
    const ProgramFacts *facts;
    TextVec block_classes;  /* of the repeated blocks, where the recorder named them */
    const char *model_path; /* in transformers' models/: "llama/modeling_llama.py"; may be NULL */
    bool wraps_model;       /* a class of the user's own lies around that model */
    const char *holder;     /* of what grows: "main(): losses"; may be NULL */
    bool evaluates;
} Situation;

/* Its `advice` is the plan's first change, if it has any. */
Situation situation_new(Arena *arena, const DeviceStudy *device, const Plan *plan);

static inline Way way_of(const Situation *situation) {
    return situation->advice->clues.way;
}

static inline bool is_under(const Situation *situation, Framework framework) {
    return uses_framework(situation->advice->clues.frameworks, framework);
}

/* "a.py:1:f" or "a.py:1:f and a.py:2:f". NULL where no line of the user's own is to change. */
const char *lines_to_change(const Situation *situation);
/* `text`, followed by " at a.py:1:f" if the line is known. */
const char *at_line(const Situation *situation, const char *text);
/* Whether the blocks are those of a library whose switch for checkpointing is still to be set. */
bool has_checkpointing_switch(const Situation *situation, Framework library);
/* Whether the plan chunks the loss, under Trainer, for a model that its use_liger_kernel knows. */
bool chunks_with_liger(const Situation *situation);
/* Whether a text from the input is only names and dots, and so can stand in code. */
bool is_dotted_name(const char *text);

#endif
