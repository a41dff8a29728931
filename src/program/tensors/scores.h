/* Recognises the score matrices of attention among a forward pass's requests. */
#ifndef SNAPVIZ_PROGRAM_TENSORS_SCORES_H
#define SNAPVIZ_PROGRAM_TENSORS_SCORES_H

#include "program/tensors/tensors.h"
#include "program/timeline/layers.h"

/* A flag for each of the pass's requests, or NULL if it has no scores. */
const bool *scores_of_pass(Arena *arena, const Account *account, LayerFinder *finder,
                           const Pass *pass);
/* If a failed request was for scores: the first of them that was made, or else the end of the
 * visit. Otherwise NO_INDEX. */
uint32_t unfinished_scores(const Account *account, const Visit *cut, const FailedRequest *failure);

#endif
