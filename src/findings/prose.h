/* Pieces of sentences that several findings share. */
#ifndef SNAPVIZ_FINDINGS_PROSE_H
#define SNAPVIZ_FINDINGS_PROSE_H

#include "model/summary.h"

#define ADD_EVIDENCE(arena, finding, ...)                                                          \
    VEC_PUSH(arena, &(finding)->evidence, arena_printf(arena, __VA_ARGS__))

/* "a", "a and b", "a, b and c". */
const char *prose_list(Arena *arena, const TextVec *parts);
/* "optimizer state" for "optimizer_state", "activations" for "activation". */
const char *category_phrase(const char *name);
/* The site, or for a bucket "blocks older than the recording" and the like. */
const char *site_phrase(Arena *arena, Site site);
/* "a.py:1:f (2 GiB), b.py:2:g (1 GiB) and ...": the first few of `sites`. */
const char *top_sites_phrase(Arena *arena, const SiteTotalVec *sites);
/* "optimizer state (7.43 GiB), ...": the largest few known categories. "" if there are none.
 */
const char *top_categories_phrase(Arena *arena, const NamedBytesVec *categories, int64_t total);
/* Whether known categories account for more than half of the bytes. */
bool categories_explain_most(const NamedBytesVec *categories);

#endif
