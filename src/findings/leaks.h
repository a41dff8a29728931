/* Finds the sites whose live bytes grow from step to step. */
#ifndef SNAPVIZ_FINDINGS_LEAKS_H
#define SNAPVIZ_FINDINGS_LEAKS_H

#include "program/steps.h"

typedef struct {
    GrowthVec leaks;   /* fastest first */
    GrowthVec garbage; /* piles up and is then collected; `steps` is the longest pile */
} Growths;

Growths leaks_find(Arena *arena, const Recording *recording, Window window,
                   const Attribution *attribution, const uint8_t *categories,
                   const MomentVec *steps);

#endif
