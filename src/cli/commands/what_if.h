/* The `what-if` command. */
#ifndef SNAPVIZ_CLI_COMMANDS_WHAT_IF_H
#define SNAPVIZ_CLI_COMMANDS_WHAT_IF_H

#include "cli/options/invocation.h"
#include "render/write/out.h"

/* Fails unless the device can be replayed. `device` may be NULL. */
void require_replay(const Study *study, const DeviceStudy *device);
/* Returns the answer's first sentence. */
Statement what_if_write(Out *out, const Invocation *invocation, const DeviceStudy *device);

#endif
