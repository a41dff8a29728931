/* A stand-in for the CUDA runtime, driver, cuBLAS and NVML, enough for PyTorch's CUDA build to run
 * its real caching allocator on a machine with no GPU. ../README.md lists its settings and limits.
 *
 * Only types are taken from the CUDA headers. A function declares no more of its arguments than it
 * reads, and setup.sh defines VERSION as CUDA numbers its own. */
#ifndef SNAPVIZ_RIG_DRIVER_H
#define SNAPVIZ_RIG_DRIVER_H

#define _GNU_SOURCE
#include <driver_types.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MIB ((size_t)1 << 20)
#define MAX_DEVICES 16

/* Calls that succeed and do nothing, and calls that also store one value through their first
 * argument. */
#define NOTHING(name)                                                                              \
    int name() {                                                                                   \
        return 0;                                                                                  \
    }
#define GIVES(name, type, value)                                                                   \
    int name(type *out) {                                                                          \
        *out = (value);                                                                            \
        return 0;                                                                                  \
    }
#define HANDLE(name) GIVES(name, void *, &dummy)

/* The library is preloaded, so these names would otherwise replace those of other libraries. */
#pragma GCC visibility push(hidden)
extern char dummy[256];
extern __thread int device;
extern int has_context[MAX_DEVICES];
/* Returns the error, and keeps it for cudaGetLastError(). */
int fail(int error);
#pragma GCC visibility pop

int cudaDeviceSynchronize(void);

static inline size_t setting(const char *name, size_t otherwise) {
    const char *text = getenv(name);
    return text && *text ? strtoull(text, NULL, 10) : otherwise;
}

static inline size_t capacity(void) {
    return setting("FAKE_CUDA_MIB", 81920) * MIB;
}

#endif
