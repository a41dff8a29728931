/* `snapviz record`: runs a command with the recorder of src/record in each of its Pythons. */
#ifndef SNAPVIZ_CLI_RECORD_RECORD_H
#define SNAPVIZ_CLI_RECORD_RECORD_H

#include "cli/options/invocation.h"

/* Ends the process as the command ended. It can fail() only before the command has started. */
_Noreturn void record_run(Arena *arena, const Invocation *invocation);

#endif
