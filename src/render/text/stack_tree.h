/* Who holds memory, by call stack, as a tree of text. */
#ifndef SNAPVIZ_RENDER_TEXT_STACK_TREE_H
#define SNAPVIZ_RENDER_TEXT_STACK_TREE_H

#include "render/picture/views.h"

void stack_tree(Out *out, const BranchVec *branches);
/* The scene's flamegraph, under a title. */
void flame_text(Out *out, const Scene *scene);

#endif
