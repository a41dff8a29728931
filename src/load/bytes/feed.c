#include "load/bytes/feed.h"

#include "base/error.h"
#include "base/parallel.h"

enum { RING_SIZE = 8 };

typedef struct {
    Feed *feed;
    pthread_t thread;
    bool started;
    Chunk ring[RING_SIZE];

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    size_t filled; /* chunks filled so far */
    size_t taken;  /* chunks handed out so far; the last is still in use */
    bool finished;
    bool cancelled;
    Error error;
} ReadAhead;

struct Feed {
    Source *source;
    size_t chunk_size;
    uint8_t *buffer;
    ReadAhead *ahead;
};

Feed *feed_new(Arena *arena, Source *source, size_t chunk_size) {
    Feed *feed = NEW(arena, Feed);
    *feed = (Feed){source, chunk_size, arena_resize(arena, NULL, chunk_size, 1), NULL};
    return feed;
}

/* Publishes the chunks filled so far. Returns the next one to fill, or NULL to stop. */
static Chunk *wait_for_room(ReadAhead *ahead, size_t filled) {
    pthread_mutex_lock(&ahead->lock);
    ahead->filled = filled;
    pthread_cond_signal(&ahead->changed);
    while (!ahead->cancelled && filled - ahead->taken >= RING_SIZE - 1) {
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    }
    Chunk *chunk = ahead->cancelled ? NULL : &ahead->ring[filled % RING_SIZE];
    pthread_mutex_unlock(&ahead->lock);
    return chunk;
}

static void fill_ring(void *context) {
    ReadAhead *ahead = context;
    Source *source = ahead->feed->source;
    for (size_t filled = 0;; filled++) {
        Chunk *chunk = wait_for_room(ahead, filled);
        if (!chunk) {
            return;
        }
        chunk->length = source->read(source, chunk->bytes, ahead->feed->chunk_size);
        if (chunk->length == 0) {
            return;
        }
    }
}

static void *run_read_ahead(void *context) {
    ReadAhead *ahead = context;
    Error error = {0};
    attempt(fill_ring, ahead, &error);
    pthread_mutex_lock(&ahead->lock);
    ahead->finished = true;
    ahead->error = error;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

static Chunk take_from_ring(ReadAhead *ahead) {
    pthread_mutex_lock(&ahead->lock);
    while (ahead->taken == ahead->filled && !ahead->finished) {
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    }
    Chunk chunk = {0};
    if (ahead->taken < ahead->filled) {
        chunk = ahead->ring[ahead->taken++ % RING_SIZE];
    }
    /* Waking a thread is dear, so wait until it has several chunks to fill. */
    if (ahead->filled - ahead->taken <= RING_SIZE / 2) {
        pthread_cond_signal(&ahead->changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    if (chunk.length == 0 && ahead->error.status != STATUS_OK) {
        fail_again(&ahead->error);
    }
    return chunk;
}

Chunk feed_next(Feed *feed) {
    if (feed->ahead) {
        return take_from_ring(feed->ahead);
    }
    return (Chunk){feed->buffer, feed->source->read(feed->source, feed->buffer, feed->chunk_size)};
}

static void stop_read_ahead(void *resource) {
    ReadAhead *ahead = resource;
    if (ahead->started) {
        pthread_mutex_lock(&ahead->lock);
        ahead->cancelled = true;
        pthread_cond_signal(&ahead->changed);
        pthread_mutex_unlock(&ahead->lock);
        pthread_join(ahead->thread, NULL);
    }
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
}

void feed_read_ahead(Feed *feed, Arena *arena) {
    /* Acquired before the thread, so freed after it. */
    uint8_t *buffers = arena_resize(arena, NULL, RING_SIZE, feed->chunk_size);
    ReadAhead *ahead = arena_resource(arena, sizeof *ahead, stop_read_ahead);
    ahead->feed = feed;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    for (size_t i = 0; i < RING_SIZE; i++) {
        ahead->ring[i].bytes = buffers + i * feed->chunk_size;
    }
    ahead->started = thread_start(&ahead->thread, run_read_ahead, ahead);
    feed->ahead = ahead->started ? ahead : NULL;
}
