/* Recognises a file under a new name by what its lines allocate. */
#ifndef SNAPVIZ_COMPARE_RENAMED_FILES_H
#define SNAPVIZ_COMPARE_RENAMED_FILES_H

#include "compare/site_match.h"

/* The files of one side that have no twin by name. */
typedef struct {
    const SiteCluesVec *sites;
    const uint32_t *file_of_site; /* NO_INDEX for a site that is in none of them */
    size_t file_count;
} Orphans;

/* For each file before, the one after that it became, or NO_INDEX. */
uint32_t *renamed_files(Arena *arena, Orphans before, Orphans after);

#endif
