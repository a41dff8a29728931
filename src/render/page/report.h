/* A page about one or many devices. All of them get a row in the overview, and the few that need
 * attention most get a panel with every view. As many others as fit get one from their summary.
 *
 * A panel is drawn while its snapshot is in memory, and dropped again if worse ones turn up. So
 * memory follows the largest input rather than their number. */
#ifndef SNAPVIZ_RENDER_PAGE_REPORT_H
#define SNAPVIZ_RENDER_PAGE_REPORT_H

#include "compare/fleet.h"
#include "render/picture/views.h"

typedef struct Report Report;

/* Which snapshot a study is of. */
typedef struct {
    size_t file;
    size_t position; /* among the `count` snapshots of that file */
    size_t count;
} StudyPlace;

/* Only VIEW_REPORT has more than one panel. */
Report *report_new(Arena *arena, const ViewOptions *options, size_t file_count);
/* May be called from several threads, each with an arena of its own. The order of the calls does
 * not change the page. */
void report_offer(Report *report, Arena *arena, const Study *study, const SourceLines *sources,
                  StudyPlace place);
/* The member that stands out, if it has no panel. That is known only once all have been offered. */
const Member *report_wanted(Arena *arena, const Report *report, const Fleet *fleet,
                            const size_t *first_inputs);
/* Gives that member's device a panel, if need be in place of the least urgent one. */
void report_add_wanted(Report *report, Arena *arena, const DeviceStudy *device,
                       const SourceLines *sources, StudyPlace place);
/* `first_inputs` gives, by file index, the position of that file's first input in the fleet, or
 * SIZE_MAX if it has none. `problems` are files that could not be read. */
void report_write(Out *out, const Report *report, const Fleet *fleet, const size_t *first_inputs,
                  const TextVec *problems);

/* The whole page for a single study. */
void report_of_study(Out *out, const Study *study, const ViewOptions *options);

#endif
