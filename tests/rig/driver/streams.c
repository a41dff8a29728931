/* Streams, events and capture. There is one capture at a time, and a stream joins it by waiting for
 * its events. */
#include "driver.h"

struct stream {
    int priority;
    unsigned long long capture;
};

struct event {
    size_t queries_left;
    unsigned long long syncs, capture;
};

static _Atomic unsigned long long syncs, captures, open_capture;

static int is_created(const struct stream *s) {
    return (uintptr_t)s > 2;
} /* 0, 1 and 2 are default streams */

static unsigned long long capture_of(const struct stream *s) {
    return is_created(s) && s->capture == open_capture ? s->capture : 0;
}

int cudaDeviceSynchronize(void) {
    syncs++;
    return 0;
}

int cudaStreamSynchronize(void) {
    syncs++;
    return 0;
}

int cudaStreamCreateWithPriority(struct stream **out, unsigned flags, int priority) {
    *out = calloc(1, sizeof **out);
    (*out)->priority = priority;
    return 0;
}

int cudaStreamCreateWithFlags(struct stream **out) {
    return cudaStreamCreateWithPriority(out, 0, 0);
}

int cudaStreamCreate(struct stream **out) {
    return cudaStreamCreateWithPriority(out, 0, 0);
}

int cudaStreamGetPriority(struct stream *s, int *out) {
    *out = is_created(s) ? s->priority : 0;
    return 0;
}

int cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    *least = 0, *greatest = -5;
    return 0;
}

NOTHING(cudaStreamDestroy);
NOTHING(cudaStreamQuery);
NOTHING(cuStreamWriteValue32);

GIVES(cudaEventCreate, void *, calloc(1, sizeof(struct event)));
GIVES(cudaEventCreateWithFlags, void *, calloc(1, sizeof(struct event)));
GIVES(cudaEventElapsedTime, float, 1);

int cudaEventDestroy(struct event *e) {
    free(e);
    return 0;
}

int cudaEventRecord(struct event *e, struct stream *s) {
    *e = (struct event){setting("FAKE_CUDA_EVENT_LAG", 0), syncs, capture_of(s)};
    return 0;
}

int cudaEventRecordWithFlags(struct event *e, struct stream *s) {
    return cudaEventRecord(e, s);
}

int cudaEventSynchronize(struct event *e) {
    e->queries_left = 0;
    return 0;
}

int cudaEventQuery(struct event *e) {
    if (!e->queries_left || e->syncs != syncs) {
        return 0;
    }
    e->queries_left--;
    return cudaErrorNotReady;
}

int cudaStreamWaitEvent(struct stream *s, struct event *e) {
    if (is_created(s) && e->capture && e->capture == open_capture) {
        s->capture = e->capture;
    }
    return 0;
}

int cudaStreamBeginCapture(struct stream *s) {
    s->capture = open_capture = ++captures;
    return 0;
}

int cudaStreamEndCapture(struct stream *s, void **graph) {
    open_capture = 0;
    *graph = dummy;
    return 0;
}

int cudaStreamIsCapturing(struct stream *s, int *status) {
    *status = capture_of(s) != 0;
    return 0;
}

int cuStreamIsCapturing(struct stream *s, int *status) {
    return cudaStreamIsCapturing(s, status);
}

int cudaStreamGetCaptureInfo_v2(struct stream *s, int *status, unsigned long long *id, void **graph,
                                void **nodes, size_t *count) {
    if (id) {
        *id = capture_of(s);
    }
    if (graph) {
        *graph = dummy;
    }
    if (nodes) {
        *nodes = NULL;
    }
    if (count) {
        *count = 0;
    }
    return cudaStreamIsCapturing(s, status);
}

/* The name since CUDA 13, which has one more argument. */
int cudaStreamGetCaptureInfo(struct stream *s, int *status, unsigned long long *id, void **graph,
                             void **nodes, void **edges, size_t *count) {
    return cudaStreamGetCaptureInfo_v2(s, status, id, graph, nodes, count);
}

int cudaGraphGetNodes(void *graph, void *nodes, size_t *count) {
    *count = 1;
    return 0;
}

HANDLE(cudaGraphInstantiate);
HANDLE(cudaGraphInstantiateWithFlags);
NOTHING(cudaGraphLaunch);
NOTHING(cudaGraphDestroy);
NOTHING(cudaGraphExecDestroy);
NOTHING(cudaThreadExchangeStreamCaptureMode);
