/* What a run that died would have gone on to do, in the room past the end of a timeline.
 * src/web/timeline/completion.js draws the same. */
#ifndef SNAPVIZ_RENDER_PICTURE_COMPLETION_PLOT_H
#define SNAPVIZ_RENDER_PICTURE_COMPLETION_PLOT_H

#include "render/picture/plot.h"
#include "view/completion.h"

/* What is only estimated gets less room than what was recorded. */
enum { COMPLETION_WIDTH = TIMELINE_COLUMNS * 35 / 100 };

/* The most that it has to show. */
int64_t completion_ceiling(const CompletionView *completion);
void draw_completion(const Plot *plot, const CompletionView *completion);

#endif
