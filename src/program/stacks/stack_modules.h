/* Which module's call each stack was in, from the markers that the recorder put into it. */
#ifndef SNAPVIZ_PROGRAM_STACKS_STACK_MODULES_H
#define SNAPVIZ_PROGRAM_STACKS_STACK_MODULES_H

#include "model/snapshot.h"

/* By StackId; 0 for a stack in no module's call. */
ModuleId *modules_of_stacks(Arena *arena, const Snapshot *snapshot);

#endif
