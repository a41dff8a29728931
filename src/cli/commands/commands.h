#ifndef SNAPVIZ_CLI_COMMANDS_COMMANDS_H
#define SNAPVIZ_CLI_COMMANDS_COMMANDS_H

#include "cli/options/invocation.h"

/* Sets `status` as soon as it is known, so that it holds even if the output's reader goes away. */
void command_run(Arena *arena, const Invocation *invocation, Status *status);

#endif
