/* What a program asked of one device's allocator, and for how long. It has no addresses, so it can
 * be placed in more than one way. */
#ifndef SNAPVIZ_WORKLOAD_WORKLOAD_H
#define SNAPVIZ_WORKLOAD_WORKLOAD_H

#include "model/symbols.h"
#include "workload/moment.h"

/* Requests share cached memory only with others on their route. */
typedef struct {
    int64_t stream;
    PoolId pool;
} Route;

enum { ROUTE_BITS = 29 };

typedef struct {
    int64_t size; /* as asked for */
    Moment born;
    Moment freed;    /* no longer allocated */
    Moment released; /* no longer active */
    StackId stack;
    ContextId context;
    unsigned route : ROUTE_BITS;
    bool older : 1;     /* than the recording */
    bool is_amount : 1; /* bytes known to be in use, but not as one block */
    bool awaited : 1;   /* released by the next request's retry, after its search of the cache */
} Request;

typedef VEC(Request) RequestVec;

/* A request that the recorded allocator refused. */
typedef struct {
    int64_t size; /* after rounding, which is all that the trace says */
    Moment moment;
    StackId stack;
    uint32_t route;
    bool survived; /* the program went back to work; program_read() settles this */
} FailedRequest;

/* A call of empty_cache() that the trace shows, or the end of a private pool. */
typedef struct {
    Moment moment;
    PoolId pool;
} Flush;

typedef VEC(Flush) FlushVec;

typedef struct {
    /* Those born during the trace are in order of birth; older ones may stand anywhere. */
    RequestVec requests;
    VEC(Route) routes;
    VEC(FailedRequest) failures;
    FlushVec flushes;
    Moment end; /* the number of events */
} Workload;

static inline bool is_allocated_at(const Request *request, Moment moment) {
    return request->born <= moment && moment < request->freed;
}

static inline bool is_active_at(const Request *request, Moment moment) {
    return request->born <= moment && moment < request->released;
}

/* The event number that users know a moment by. */
static inline Moment event_of_moment(const Workload *workload, Moment moment) {
    return moment == workload->end ? moment - 1 : moment;
}

static inline int64_t events_within(const Workload *workload, Window window) {
    return event_of_moment(workload, window.last) - window.first;
}

/* The position of the first failed request from a moment on. */
static inline size_t failure_at(const Workload *workload, Moment moment) {
    return COUNT_BELOW(&workload->failures, moment, moment);
}

static inline bool has_private_pool(const Workload *workload) {
    for (size_t i = 0; i < workload->routes.count; i++) {
        if (pool_is_private(workload->routes.items[i].pool)) {
            return true;
        }
    }
    return false;
}

static inline Window whole_window(const Workload *workload) {
    return (Window){START, workload->end};
}

#endif
