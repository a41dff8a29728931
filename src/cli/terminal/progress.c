#include "cli/terminal/progress.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/units.h"

#include <poll.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, DELAY_MS = 1000, TICK_MS = 100 };

typedef struct {
    atomic_llong done;
    int64_t total;
    pthread_t thread;
    bool started;
    int stop_pipe[2]; /* closing its writing end wakes the thread */
} Progress;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void draw(int64_t done, int64_t total, double seconds) {
    double rate = (double)done / seconds;
    if (total == 0 || done == 0 || done > total) {
        fprintf(stderr, "\r%s read, %s/s\033[K", size_text(done).text,
                size_text((int64_t)rate).text);
        return;
    }
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++) {
        bar[i] = (double)i / BAR_WIDTH < (double)done / (double)total ? '#' : '.';
    }
    fprintf(stderr, "\r[%s] %s of %s, %s/s, %d s left\033[K", bar, percent_text(done, total).text,
            size_text(total).text, size_text((int64_t)rate).text,
            (int)((double)(total - done) / rate + 0.5));
}

static void *run_bar(void *context) {
    Progress *progress = context;
    struct pollfd stop = {.fd = progress->stop_pipe[0], .events = POLLIN};
    double start = now();
    bool is_visible = false;
    while (poll(&stop, 1, is_visible ? TICK_MS : DELAY_MS) <= 0) {
        draw(atomic_load(&progress->done), progress->total, now() - start);
        is_visible = true;
    }
    if (is_visible) {
        fputs("\r\033[K", stderr);
    }
    return NULL;
}

static void stop_bar(void *resource) {
    Progress *progress = resource;
    if (progress->stop_pipe[1] != 0) {
        close(progress->stop_pipe[1]);
        if (progress->started) {
            pthread_join(progress->thread, NULL);
        }
        close(progress->stop_pipe[0]);
    }
}

atomic_llong *progress_start(Arena *arena, int64_t total) {
    if (!isatty(STDERR_FILENO)) {
        return NULL;
    }
    Progress *progress = arena_resource(arena, sizeof *progress, stop_bar);
    progress->total = total;
    progress->started =
        pipe(progress->stop_pipe) == 0 && thread_start(&progress->thread, run_bar, progress);
    return &progress->done;
}
