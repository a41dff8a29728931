/* What `snapviz record` saw of single requests. It looks only now and then, so most have nothing.
 */
#ifndef SNAPVIZ_REPLAY_KNOWN_H
#define SNAPVIZ_REPLAY_KNOWN_H

#include "base/key_ids.h"
#include "model/facts.h"

typedef struct {
    KeyIds requests;
    VEC(TensorLabel) labels; /* by the request's id in `requests`: all its sightings, merged */
} KnownTensors;

/* NULL if the request was never seen. */
static inline const TensorLabel *known_label(const KnownTensors *known, size_t request) {
    uint32_t id = known->labels.count > 0 ? key_lookup(&known->requests, request) : NO_INDEX;
    return id == NO_INDEX ? NULL : &known->labels.items[id];
}

/* The program's own variable for a tensor that is no weight, gradient or state; or NULL. One that
 * only keeps a graph does not count, since every saved activation would go by its name. */
static inline const char *variable_of(const TensorLabel *label) {
    bool is_plain = label && label->category == CATEGORY_UNKNOWN && !label->is_saved &&
                    !label->holder.keeps_graph && !label->holder.is_traceback;
    return is_plain ? label->holder.path : NULL;
}

static inline uint32_t known_request(const KnownTensors *known, size_t position) {
    return (uint32_t)known->requests.keys.items[position];
}

#endif
