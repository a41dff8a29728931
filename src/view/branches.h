/* A flamegraph flattened into the rows of a tree. */
#ifndef SNAPVIZ_VIEW_BRANCHES_H
#define SNAPVIZ_VIEW_BRANCHES_H

#include "view/flame.h"

/* The root comes first. Branches below `least_percent` of it are gathered into remainders. */
BranchVec flame_branches(Arena *arena, const Flame *flame, int least_percent);

#endif
