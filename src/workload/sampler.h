/* Finds which of a sorted list of moments fall within a lifetime. */
#ifndef SNAPVIZ_WORKLOAD_SAMPLER_H
#define SNAPVIZ_WORKLOAD_SAMPLER_H

#include "workload/moment.h"

typedef struct {
    const Moment *moments; /* repeats are allowed */
    size_t count;
    size_t
        hint; /* lifetimes mostly come in order and are short, so answers lie near the last one */
} Sampler;

typedef struct {
    size_t first;
    size_t end; /* equal to `first` when the lifetime falls between two samples */
} SampleRange;

/* The position of the first sample at or after `moment`. */
static inline size_t sampler_find(const Sampler *sampler, Moment moment) {
    const Moment *moments = sampler->moments;
    size_t low = sampler->hint;
    size_t high = sampler->hint;
    if (low > 0 && moments[low - 1] >= moment) {
        low = 0;
    }
    /* Gallop forward, so that the cost follows the distance from the hint. */
    for (size_t stride = 1; high < sampler->count && moments[high] < moment; stride *= 2) {
        low = high + 1;
        high = min_size(high + stride, sampler->count);
    }
    return low == high ? low
                       : low + count_keys_below(moments + low, sizeof *moments, high - low, moment);
}

static inline SampleRange sampler_range(Sampler *sampler, Moment born, Moment ended) {
    sampler->hint = sampler_find(sampler, born);
    return (SampleRange){sampler->hint, sampler_find(sampler, ended)};
}

#endif
