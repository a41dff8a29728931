/* --source: looks up the lines that inputs name. Each function accepts NULL, which stands for the
 * option's absence, and any thread may call it. */
#ifndef SNAPVIZ_CLI_SOURCE_SOURCES_H
#define SNAPVIZ_CLI_SOURCE_SOURCES_H

#include "findings/study.h"
#include "render/write/source_lines.h"

typedef struct Sources Sources;

/* NULL if `folder` is. Fails with STATUS_USAGE. */
Sources *sources_open(Arena *arena, const char *folder);
/* Looks up every frame of the study. Returns its own lines, which live in `arena`. */
const SourceLines *sources_add_study(Sources *sources, Arena *arena, const Study *study);
/* The same for the sites of a saved summary. */
void sources_add_summary(Sources *sources, Arena *arena, const InputSummary *summary);
/* All that has been added, once nothing more will be. It does not depend on the order. */
const SourceLines *sources_found(const Sources *sources);
/* Says that no line was found, if so. Otherwise NULL. */
const char *sources_warning(const Sources *sources);

#endif
