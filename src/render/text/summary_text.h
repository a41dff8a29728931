/* `summary` and `check` for the terminal and for Markdown. */
#ifndef SNAPVIZ_RENDER_TEXT_SUMMARY_TEXT_H
#define SNAPVIZ_RENDER_TEXT_SUMMARY_TEXT_H

#include "compare/gate.h"
#include "render/write/out.h"

void summary_text(Out *out, const Fleet *fleet);
void gate_text(Out *out, const Fleet *fleet, const RuleResultVec *results, bool strict);

#endif
