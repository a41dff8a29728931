/* Pieces of sentences that several findings share. */
#ifndef SNAPVIZ_RENDER_TEXT_PROSE_H
#define SNAPVIZ_RENDER_TEXT_PROSE_H

#include "model/summary.h"

#define ADD_EVIDENCE(arena, finding, ...)                                                          \
    VEC_PUSH(arena, &(finding)->evidence, arena_printf(arena, __VA_ARGS__))

/* Evidence that a table repeats, or that few readers need. No other evidence may follow it. */
#define ADD_DETAIL(arena, finding, ...)                                                            \
    do {                                                                                           \
        ADD_EVIDENCE(arena, finding, __VA_ARGS__);                                                 \
        (finding)->details++;                                                                      \
    } while (0)

/* "a", "a and b", "a, b and c". */
const char *prose_list(Arena *arena, const TextVec *parts);
/* The site, or for a bucket "blocks older than the recording" and the like. */
const char *site_phrase(Arena *arena, Site site);
/* "layers.*.mlp (at modeling_llama.py:155:forward)". `module` may be NULL, for the site alone. */
const char *module_phrase(Arena *arena, const char *module, Site site);
/* What the user knows a site's memory by, ahead of the site: the variable that holds it, or for a
 * library's line its module. NULL where the site says it best. */
const char *familiar_name(const SiteTotal *total);
/* "a.py:1:f (2 GiB), mlp (1 GiB, made at b.py:2:g) and ...": the first few of `sites`. */
const char *top_sites_phrase(Arena *arena, const SiteTotalVec *sites);
/* "The largest holders are ...", of one site or more. */
const char *holders_sentence(Arena *arena, const SiteTotalVec *sites, bool is_past);
/* "optimizer state (7.43 GiB), ...": the largest few categories. "" if there are none. */
const char *top_categories_phrase(Arena *arena, const NamedBytesVec *categories, int64_t total,
                                  Site unknown_holder);
/* With its first letter in upper case. */
const char *capitalised(Arena *arena, const char *text);
/* Quoted for a POSIX shell, if it needs that. */
const char *shell_word(Arena *arena, const char *word);

/* Notes that the statement's sentences name a site, all of a list, or those of top_sites_phrase().
 */
void statement_name_site(Arena *arena, Statement *statement, Site site);
void statement_name_sites(Arena *arena, Statement *statement, const SiteTotalVec *sites);
void name_top_sites(Arena *arena, Statement *statement, const SiteTotalVec *sites);

#endif
