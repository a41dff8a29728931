#include "findings/oom_remedy.h"

#include "base/units.h"
#include "findings/prose.h"

#include <string.h>

const char *why_other_lane(const Incident *incident, const Lane *lane) {
    const Segment *segment = &lane->segments->segment;
    if (!pool_equal(segment->pool, incident->wanted.pool)) {
        return pool_is_private(segment->pool)
                   ? "it belongs to the private pool of a CUDA graph or MemPool"
                   : "the request was made in a private pool";
    }
    if (segment->stream != incident->wanted.stream) {
        return "it belongs to another stream";
    }
    return segment->small != incident->wanted.small ? "small and large blocks do not share segments"
                                                    : NULL;
}

static bool uses_expandable_segments(const Incident *incident) {
    const Snapshot *snapshot = incident->device->study->snapshot;
    bool found = snapshot->rules.expandable_segments;
    for (size_t i = 0; i < snapshot->settings.count; i++) {
        found |= strstr(snapshot->settings.items[i].value, "expandable_segments:True") != NULL;
    }
    for (size_t i = 0; i < incident->layout.segments.count; i++) {
        found |= incident->layout.segments.items[i].segment.expandable;
    }
    return found;
}

typedef struct {
    int64_t own_lane;
    int64_t largest_in_own_lane;
    int64_t private_pools;
    int64_t other_streams;
} FreeBytes;

static FreeBytes sort_free_bytes(const Incident *incident) {
    FreeBytes bytes = {0};
    for (size_t i = 0; i < incident->layout.lanes.count; i++) {
        const Lane *lane = &incident->layout.lanes.items[i];
        if (!why_other_lane(incident, lane)) {
            bytes.own_lane = lane->usage.free;
            bytes.largest_in_own_lane = lane->usage.largest_free;
        } else if (pool_is_private(lane->segments->segment.pool)) {
            bytes.private_pools += lane->usage.free;
        } else if (lane->segments->segment.stream != incident->wanted.stream) {
            bytes.other_streams += lane->usage.free;
        }
    }
    return bytes;
}

static const char *fragmentation_remedy(const Incident *incident) {
    FreeBytes bytes = sort_free_bytes(incident);
    int64_t missing = incident->oom->size - max_i64(incident->oom->device_free, 0);
    if (max_split_size(incident) > 0 &&
        bytes.largest_in_own_lane >= max_i64(incident->oom->size, max_split_size(incident))) {
        return "Raise or remove max_split_size_mb in PYTORCH_CUDA_ALLOC_CONF.";
    }
    if (missing <= 0) {
        return "The device had room for the request but not for a whole new segment, so it is all "
               "but full: free a little memory.";
    }
    if (bytes.own_lane < missing && bytes.private_pools > bytes.other_streams) {
        return "Let CUDA graphs share one pool, or release the graphs and MemPools that are no "
               "longer needed.";
    }
    if (bytes.own_lane < missing && bytes.other_streams > 0) {
        return "Each stream has a cache of its own: allocate on fewer streams.";
    }
    if (incident->oom->pinned_by.count == 0) {
        return NULL;
    }
    const char *unpin = arena_printf(
        incident->arena, "the memory from %s sooner, or allocate it before the large temporaries.",
        site_phrase(incident->arena, incident->oom->pinned_by.items[0].site));
    if (uses_expandable_segments(incident) || bytes.own_lane < missing) {
        return arena_printf(incident->arena, "Free %s", unpin);
    }
    return arena_printf(incident->arena,
                        "Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True. Or free %s", unpin);
}

static const char *capacity_remedy(const Incident *incident) {
    static const char *const advice[CATEGORY_COUNT] = {
        [CATEGORY_PARAMETER] = "Parameters dominate: use a lower precision, or shard the model.",
        [CATEGORY_OPTIMIZER_STATE] =
            "Optimizer state dominates: shard it, or use an optimizer with smaller state.",
        [CATEGORY_ACTIVATION] =
            "Activations dominate: use a smaller batch or activation checkpointing.",
        [CATEGORY_GRADIENT] = "Gradients dominate: shard them, or train fewer parameters.",
    };
    const DeviceSummary *summary = incident->device->summary;
    int64_t missing = incident->oom->size - incident->oom->cached_free - incident->oom->device_free;
    const char *opening =
        arena_printf(incident->arena, "Allocator settings cannot help: at least %s more is needed.",
                     size_text(missing).text);
    const Growth *leak = summary->leaks.items;
    if (summary->leaks.count > 0 && leak->bytes_per_step >= missing / leak->steps) {
        return arena_printf(incident->arena, "%s Fix the leak from %s first.", opening,
                            site_phrase(incident->arena, leak->site));
    }
    size_t largest = 0;
    for (size_t i = 0; i < incident->categories.count; i++) {
        largest = incident->categories.items[i].bytes > incident->categories.items[largest].bytes
                      ? i
                      : largest;
    }
    bool has_advice = largest < CATEGORY_COUNT && advice[largest] &&
                      incident->categories.items[largest].bytes >= missing;
    return has_advice ? arena_printf(incident->arena, "%s %s", opening, advice[largest]) : opening;
}

const char *oom_remedy(const Incident *incident) {
    switch (incident->oom->verdict) {
    case VERDICT_LIMIT:
        return "Look for a per-process cap (torch.cuda.set_per_process_memory_fraction), or for "
               "another process that was using the device at that instant.";
    case VERDICT_FRAGMENTATION:
        return fragmentation_remedy(incident);
    case VERDICT_CAPACITY:
        return capacity_remedy(incident);
    default:
        return NULL;
    }
}
