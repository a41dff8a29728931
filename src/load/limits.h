/* Past one of these an input is refused, so that no file can exhaust time or memory by design. */
#ifndef SNAPVIZ_LOAD_LIMITS_H
#define SNAPVIZ_LOAD_LIMITS_H

#include "base/numbers.h"

#include <inttypes.h>

enum {
    MAX_NESTING = 200,
    MAX_SNAPSHOTS = 1 << 14, /* in one file */
    MAX_RECORD_SIZE = 64 << 20,
    /* The most that one cache of already seen bytes may hold before it starts over. */
    MAX_CACHE_SIZE = 12 << 20,
};

#define DEFAULT_MAX_INPUT (64 * GIB)

static inline _Noreturn void fail_too_deep(int64_t offset) {
    fail(STATUS_BAD_INPUT, "nesting passes the limit of %d levels at byte %" PRId64, MAX_NESTING,
         offset);
}

static inline _Noreturn void fail_too_long(const char *what, int64_t offset) {
    fail(STATUS_BAD_INPUT, "%s passes the limit of 64 MiB at byte %" PRId64, what, offset);
}

#endif
