/* What one frame says about the stacks that it is in. */
#ifndef SNAPVIZ_PROGRAM_STACKS_CUE_RULES_H
#define SNAPVIZ_PROGRAM_STACKS_CUE_RULES_H

#include "program/stacks/cues.h"

typedef struct {
    Phase phase;
    uint32_t cues;
    bool is_closure;    /* the user's code, called back by an optimizer */
    bool is_wrapper;    /* Module's own way to forward(), which is the same line for every call */
    bool is_sequential; /* nn.Sequential, which calls each of its modules once */
    bool is_clone;
    Frameworks frameworks;
} FrameCues;

FrameCues frame_cues(const FrameInfo *frame, const char *function, const char *brief);

/* These let a test check that some real frame matches each rule. */
size_t cue_rule_count(void);
size_t cue_rule_matching(const FrameInfo *frame, const char *function, const char *brief);

#endif
