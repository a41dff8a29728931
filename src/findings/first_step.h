/* What is still to come in a step that has none before it to go by. */
#ifndef SNAPVIZ_FINDINGS_FIRST_STEP_H
#define SNAPVIZ_FINDINGS_FIRST_STEP_H

#include "findings/projection.h"

Projection project_first_step(Arena *scratch, const Account *account, size_t failure);

#endif
