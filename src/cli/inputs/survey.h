/* Loads and studies any number of files, several at a time, and keeps only their summaries. */
#ifndef SNAPVIZ_CLI_INPUTS_SURVEY_H
#define SNAPVIZ_CLI_INPUTS_SURVEY_H

#include "cli/files/inputs.h"
#include "cli/options/invocation.h"
#include "render/page/report.h"

typedef struct {
    const Fleet *fleet;
    const Report *report; /* for `report` alone */
    size_t *first_inputs; /* by file: where its summaries start in the fleet */
    TextVec problems;     /* files that could not be read; they have been reported */
} Survey;

typedef enum { SURVEY_INPUTS, SURVEY_BASELINE, SURVEY_EARLIER_SNAPSHOTS } SurveySide;

/* No file is on both sides. Prints warnings and errors. The fleet has no inputs if no file could be
 * read. */
Survey survey_files(Arena *arena, const Invocation *invocation, SurveySide side);

#endif
