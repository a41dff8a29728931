/* Who holds memory, by call stack, as a tree of text. */
#ifndef SNAPVIZ_RENDER_TEXT_STACK_TREE_H
#define SNAPVIZ_RENDER_TEXT_STACK_TREE_H

#include "model/summary.h"
#include "render/write/out.h"

void stack_tree(Out *out, const BranchVec *branches);

#endif
