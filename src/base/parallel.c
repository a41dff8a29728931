#include "base/parallel.h"

#include "base/error.h"

#include <stdatomic.h>

/* The default of 8 MiB a thread would use up a small `ulimit -v`. */
enum { STACK_SIZE = 1 << 20 };

typedef struct {
    void (*work)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} Queue;

typedef struct {
    Queue *queue;
    pthread_t thread;
    size_t index; /* after the run: the index that failed, or at least `count` */
    Error error;
} Worker;

bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(thread, &attributes, run, context) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static void drain_queue(void *context) {
    Worker *worker = context;
    Queue *queue = worker->queue;
    while ((worker->index = atomic_fetch_add(&queue->next, 1)) < queue->count) {
        queue->work(queue->context, worker->index);
    }
}

static void *run_worker(void *context) {
    Worker *worker = context;
    attempt(drain_queue, worker, &worker->error);
    return NULL;
}

void parallel_for(size_t count, int jobs, void (*work)(void *context, size_t index),
                  void *context) {
    Queue queue = {.work = work, .context = context, .count = count};
    Worker workers[MAX_JOBS];
    int started = 1;
    for (; started < jobs && started < MAX_JOBS && (size_t)started < count; started++) {
        workers[started].queue = &queue;
        if (!thread_start(&workers[started].thread, run_worker, &workers[started])) {
            break;
        }
    }
    workers[0].queue = &queue;
    run_worker(&workers[0]);

    const Worker *earliest = &workers[0];
    for (int i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].index < earliest->index) {
            earliest = &workers[i];
        }
    }
    if (earliest->index < count) {
        fail_again(&earliest->error);
    }
}

typedef struct {
    void (*work)(void *context, size_t index, Arena *own);
    void *context;
    Arena **arenas;
} ArenaWork;

static void work_in_own_arena(void *context, size_t index) {
    const ArenaWork *shared = context;
    shared->work(shared->context, index, shared->arenas[index]);
}

void parallel_with_arenas(Arena *arena, size_t count, int jobs,
                          void (*work)(void *context, size_t index, Arena *own), void *context) {
    ArenaWork shared = {work, context, NEW_ARRAY(arena, Arena *, count)};
    for (size_t i = 0; i < count; i++) {
        shared.arenas[i] = arena_new(arena);
    }
    parallel_for(count, jobs, work_in_own_arena, &shared);
}

void with_lock(pthread_mutex_t *lock, void (*work)(void *context), void *context) {
    Error error;
    pthread_mutex_lock(lock);
    bool succeeded = attempt(work, context, &error);
    pthread_mutex_unlock(lock);
    if (!succeeded) {
        fail_again(&error);
    }
}

static void destroy_lock(void *resource) {
    pthread_mutex_destroy(resource);
}

pthread_mutex_t *lock_new(Arena *arena) {
    pthread_mutex_t *lock = arena_resource(arena, sizeof(pthread_mutex_t), destroy_lock);
    pthread_mutex_init(lock, NULL);
    return lock;
}
