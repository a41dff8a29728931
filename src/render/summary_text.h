/* `summary` and `check` for the terminal and for Markdown. */
#ifndef SNAPVIZ_RENDER_SUMMARY_TEXT_H
#define SNAPVIZ_RENDER_SUMMARY_TEXT_H

#include "analysis/gate.h"
#include "render/out.h"

void summary_text(Out *out, const Fleet *fleet);
void gate_text(Out *out, const Fleet *fleet, const RuleResultVec *results, bool strict);

#endif
