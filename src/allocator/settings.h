/* The caching allocator's settings, as PYTORCH_CUDA_ALLOC_CONF gives them. */
#ifndef SNAPVIZ_ALLOCATOR_SETTINGS_H
#define SNAPVIZ_ALLOCATOR_SETTINGS_H

#include "model/snapshot.h"

#define NO_LIMIT INT64_MAX

/* Only those that bear on where device memory goes. */
typedef struct {
    bool expandable_segments;
    bool throws_without_retry;
    int64_t max_split_size; /* or NO_LIMIT */
    int64_t max_non_split_rounding;
    int64_t large_segment_size;
    double collection_threshold;          /* 0 when off */
    double memory_fraction;               /* 1 for no cap */
    int64_t divisions[ROUNDUP_INTERVALS]; /* for sizes from 2^i MiB; 0 when off */
    int64_t padding;                      /* that another backend adds to each request */
} Settings;

/* Fails with STATUS_USAGE, naming the key or value that PyTorch would refuse. */
Settings settings_parse(Arena *arena, const char *conf);
/* Those that a device ran with, as far as its snapshot shows. */
Settings settings_recorded(Arena *arena, const Snapshot *snapshot, const Device *device);

/* `conf` with one key set to `value`, or without that key if `value` is NULL. */
const char *conf_with(Arena *arena, const char *conf, const char *key, const char *value);

#endif
