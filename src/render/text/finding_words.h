/* Puts a study's findings and warnings into words. */
#ifndef SNAPVIZ_RENDER_TEXT_FINDING_WORDS_H
#define SNAPVIZ_RENDER_TEXT_FINDING_WORDS_H

#include "findings/study.h"

/* A study whose summary has its sentences, which is what every output starts from. */
Study *worded_study(Arena *arena, const Snapshot *snapshot, const char *path,
                    const StudyOptions *options);

#endif
