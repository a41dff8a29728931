/* Gives each OOM the one cause that every view, table and comparison names. */
#ifndef SNAPVIZ_FINDINGS_CAUSES_H
#define SNAPVIZ_FINDINGS_CAUSES_H

#include "program/tensors/tensors.h"

/* What their steps needed must be known by now, as far as it can be. */
void find_causes(Arena *arena, const Account *account, OomVec *ooms);

#endif
