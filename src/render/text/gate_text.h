/* `check` for the terminal and for Markdown. */
#ifndef SNAPVIZ_RENDER_TEXT_GATE_TEXT_H
#define SNAPVIZ_RENDER_TEXT_GATE_TEXT_H

#include "compare/gate.h"
#include "render/write/out.h"

void gate_text(Out *out, const Gate *gate);

#endif
