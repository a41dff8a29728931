/* Runs a command so that it cannot tell that it has a launcher: it shares the streams, the terminal
 * and the process group, and gets each signal once. */
#ifndef SNAPVIZ_CLI_RECORD_RECORD_PROCESS_H
#define SNAPVIZ_CLI_RECORD_RECORD_PROCESS_H

#include "base/vec.h"

#include <stdbool.h>

typedef struct {
    int start_error;     /* an errno value, if the command never ran */
    int exit_status;     /* as a shell would give it */
    int signal_number;   /* the one that ended it, or 0 */
    bool left_recorders; /* some were still running when we stopped waiting */
} ProcessEnding;

/* `roster` is the file in which each recorder on this host locks the byte at its process id. */
ProcessEnding process_run(Arena *arena, const TextVec *words, const char *roster);
/* Ends this process in the same way. */
_Noreturn void process_end_like(ProcessEnding ending);

#endif
