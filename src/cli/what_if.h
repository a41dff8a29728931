/* The `what-if` command. */
#ifndef SNAPVIZ_CLI_WHAT_IF_H
#define SNAPVIZ_CLI_WHAT_IF_H

#include "cli/invocation.h"
#include "render/write/out.h"

/* Reads --conf, --capacity and --change. Fails with STATUS_USAGE. */
Question question_new(Arena *arena, const Arguments *arguments, int64_t capacity);
/* Fails unless the device can be replayed. `device` may be NULL. */
void require_replay(const Study *study, const DeviceStudy *device);
/* Returns the answer's first sentence. */
Statement what_if_write(Out *out, const Invocation *invocation, const DeviceStudy *device);

#endif
