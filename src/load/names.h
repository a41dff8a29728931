/* What a file's name suggests. A name never decides how a file is read, only whether one that
 * cannot be read is an error or just something else lying in a folder or an archive. */
#ifndef SNAPVIZ_LOAD_NAMES_H
#define SNAPVIZ_LOAD_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* "rank3.pickle", "trace.json.gz", "snapshots.tar.zst" and the like. */
bool is_named_like_recording(const char *path);
/* The same for a member of an archive, where a stray "config.json" says nothing. */
bool is_member_named_like_recording(const char *name, size_t length);

#endif
