/* Finds which of a sorted list of moments fall within a lifetime. */
#ifndef SNAPVIZ_ANALYSIS_SAMPLER_H
#define SNAPVIZ_ANALYSIS_SAMPLER_H

#include "analysis/history.h"

typedef struct {
    const Moment *moments; /* repeats are allowed */
    size_t count;
    size_t hint; /* lifetimes mostly come in order and are short, so the last answer often holds */
} Sampler;

typedef struct {
    size_t first;
    size_t end; /* equal to `first` when the lifetime falls between two samples */
} SampleRange;

/* The position of the first sample at or after `moment`. */
static inline size_t sampler_find(const Sampler *sampler, Moment moment) {
    const Moment *moments = sampler->moments;
    size_t hint = sampler->hint;
    if ((hint == 0 || moments[hint - 1] < moment) &&
        (hint == sampler->count || moments[hint] >= moment)) {
        return hint;
    }
    size_t low = 0;
    size_t high = sampler->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (moments[middle] < moment) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static inline SampleRange sampler_range(Sampler *sampler, Moment born, Moment ended) {
    sampler->hint = sampler_find(sampler, born);
    return (SampleRange){sampler->hint, sampler_find(sampler, ended)};
}

#endif
