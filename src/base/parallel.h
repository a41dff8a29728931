#ifndef SNAPVIZ_BASE_PARALLEL_H
#define SNAPVIZ_BASE_PARALLEL_H

#include "base/arena.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { MAX_JOBS = 64 };

/* Starts a thread with a modest stack. On failure the caller does the work itself. */
bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context);

/* Calls work(context, i) for each i below `count`, on up to `jobs` threads including this one, and
 * returns when all are done. If calls fail(), the error of the lowest index is passed on. */
void parallel_for(size_t count, int jobs, void (*work)(void *context, size_t index), void *context);

/* The same, and each call gets a child of `arena` to itself, which is kept. */
void parallel_with_arenas(Arena *arena, size_t count, int jobs,
                          void (*work)(void *context, size_t index, Arena *own), void *context);

/* Calls work(context) with the lock held, and releases it even if that fail()s. */
void with_lock(pthread_mutex_t *lock, void (*work)(void *context), void *context);
/* A mutex that is destroyed with the arena. */
pthread_mutex_t *lock_new(Arena *arena);

#endif
