/* Recognises the score matrices of attention among a forward pass's requests. */
#ifndef SNAPVIZ_CHANGES_KINDS_SCORES_H
#define SNAPVIZ_CHANGES_KINDS_SCORES_H

#include "changes/kinds/editors.h"
#include "program/timeline/layers.h"

/* A flag for each of the pass's requests, or NULL if it has no scores. */
const bool *find_scores(Arena *arena, const Editor *editor, LayerFinder *finder, const Pass *pass);
/* If a failed request was for scores: the first of them that was made, or else the end of the
 * visit. Otherwise NO_INDEX. */
uint32_t unfinished_scores(const Editor *editor, const Visit *cut, const FailedRequest *failure);

#endif
