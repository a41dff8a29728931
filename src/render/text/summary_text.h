/* `summary` for the terminal and for Markdown. */
#ifndef SNAPVIZ_RENDER_TEXT_SUMMARY_TEXT_H
#define SNAPVIZ_RENDER_TEXT_SUMMARY_TEXT_H

#include "compare/fleet.h"
#include "render/write/out.h"
#include "view/closeup.h"

void summary_text(Out *out, const Fleet *fleet, const CloseupOptions *options);
/* The member that the text describes: the worst, of those with a closeup if one is wanted. */
const Member *summary_subject(const Fleet *fleet, const CloseupOptions *options);

#endif
