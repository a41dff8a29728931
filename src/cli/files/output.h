/* Where a result goes. A file is written beside its target and renamed into place, so that a
 * failure or an interrupt leaves the old one whole. */
#ifndef SNAPVIZ_CLI_FILES_OUTPUT_H
#define SNAPVIZ_CLI_FILES_OUTPUT_H

#include "render/write/out.h"

typedef struct Output Output;

/* Fails with STATUS_USAGE if writing to `output` would replace `input`. */
void output_protect(const char *output, const char *input);
/* The same if it would replace any recording. An export may replace a profiler timeline. */
void output_protect_recording(const char *output, bool is_export);
/* Whether `output`, which may be "-", goes into the regular file at `path`. */
bool output_is(const char *output, const char *path);

/* "-" is standard output. Unless it is committed, a file vanishes with the arena. */
Output *output_open(Arena *arena, const char *path, Dialect dialect);
Out *output_text(Output *output);
/* Returns whether the result is now in a file of its own. */
bool output_commit(Output *output);

/* For text that went through stdio. Fails with STATUS_BAD_OUTPUT if any of it was lost. */
void output_flush_stdout(void);

/* Whether the last failure was only a reader closing its pipe early. */
bool output_pipe_was_closed(void);
/* Call once, before any thread is started. */
void output_handle_signals(void);

#endif
