#include "view/bundles.h"

#include "base/hash.h"
#include "workload/sampler.h"

/* A family costs a page about as much as this many bundles. */
enum { FAMILY_COST = 8, BATCH = 256 };

/* A step has far fewer kinds of allocation than this. */
enum { REMEMBERED_FAMILIES = 1 << 14 };

/* The family of an earlier allocation, with all that decides it. */
typedef struct {
    uint64_t traits;
    StackId stack;
    StackId free_stack;
    ContextId context;
    ModuleId module;
    uint32_t family;
    ForecastSet forecasts;
    bool is_set;
} Latest;

typedef struct {
    Arena *scratch;
    const DeviceStudy *device;
    const Bands *bands;
    const Forecasts *forecasts;
    Sampler checkpoints;
    size_t family_limit;
    Interner likenesses;
    Latest *latest; /* by a hash of the stacks and traits */
    KeyIds bundle_ids;
    Merged merged;
} Merger;

static uint32_t find_family(Merger *merger, Likeness likeness) {
    Merged *merged = &merger->merged;
    uint32_t family = interner_lookup(&merger->likenesses, &likeness, sizeof likeness);
    if (family == NO_INDEX) {
        /* Late families keep only their site, module and bands, of which there are far fewer. */
        if (merged->families.count >= merger->family_limit / 2) {
            likeness.stack = likeness.free_stack = likeness.context = 0;
            merged->is_partial = true;
        }
        if (merged->families.count == merger->family_limit) {
            return interner_lookup(&merger->likenesses, &likeness, sizeof likeness);
        }
        family = intern(&merger->likenesses, &likeness, sizeof likeness);
    }
    if (family == merged->families.count) {
        VEC_PUSH(merger->scratch, &merged->families, (Family){likeness, 0});
    }
    return family;
}

static void add_to_bundle(Merger *merger, uint32_t family, SampleRange live, int64_t size) {
    Merged *merged = &merger->merged;
    uint32_t first = (uint32_t)live.first;
    uint32_t end = (uint32_t)live.end;
    uint32_t id = key_id(&merger->bundle_ids, pair_key(family, first << 16 | end));
    if (id == merged->bundles.count) {
        VEC_PUSH(merger->scratch, &merged->bundles, (Bundle){0, 0, family, first, end});
    }
    merged->bundles.items[id].bytes += size;
    merged->bundles.items[id].count++;
}

static void merge_allocation(Merger *merger, size_t index, StackId free_stack) {
    const DeviceStudy *device = merger->device;
    const Request *request = request_at(device->run, index);
    uint64_t traits = group_traits(device, index);
    ForecastSet forecasts = forecasts_of_request(merger->forecasts, index);
    ModuleId module = request_module(device, index);
    uint64_t hash = hash_mix(hash_mix(forecasts, traits), pair_key(request->stack, free_stack));
    Latest *latest = &merger->latest[hash % REMEMBERED_FAMILIES];
    if (!latest->is_set || latest->stack != request->stack || latest->module != module ||
        latest->forecasts != forecasts || latest->traits != traits ||
        latest->free_stack != free_stack || latest->context != request->context) {
        uint32_t family =
            find_family(merger, likeness_of(device, merger->bands, merger->forecasts, index));
        *latest = (Latest){traits, request->stack, free_stack, request->context,
                           module, family,         forecasts,  true};
    }
    merger->merged.allocations++;
    if (latest->family == NO_INDEX) {
        return;
    }
    merger->merged.families.items[latest->family].count++;
    SampleRange live = sampler_range(&merger->checkpoints, request->born, request->freed);
    if (live.first < live.end) {
        add_to_bundle(merger, latest->family, live, block_of(device->run, index).size);
    }
}

/* Each is far from the last in the trace. Read in a row, the cache misses overlap. */
static void read_free_stacks(const DeviceStudy *device, size_t first, StackId *stacks) {
    for (size_t i = first; i < min_size(first + BATCH, request_count(device->run)); i++) {
        stacks[i - first] = freeing_stack(device->recording, request_at(device->run, i));
    }
}

/* Copies what fits into `arena`. The bundles that cover the most of the timeline go first. */
static Merged keep_largest(Arena *arena, const Merger *merger, size_t limit) {
    const Merged *all = &merger->merged;
    Merged kept = {all->allocations, .is_partial = all->is_partial || all->bundles.count > limit};
    for (size_t i = 0; i < all->families.count; i++) {
        VEC_PUSH(arena, &kept.families, all->families.items[i]);
    }
    int64_t *areas = NEW_ARRAY(merger->scratch, int64_t, all->bundles.count);
    for (size_t i = 0; i < all->bundles.count; i++) {
        const Bundle *bundle = &all->bundles.items[i];
        areas[i] = (bundle->bytes / MOST_CHECKPOINTS + 1) * (bundle->end - bundle->first);
    }
    IndexVec largest = select_largest(merger->scratch, areas, all->bundles.count, limit);
    for (size_t i = 0; i < largest.count; i++) {
        VEC_PUSH(arena, &kept.bundles, all->bundles.items[largest.items[i]]);
    }
    return kept;
}

Merged merge_allocations(Arena *arena, const DeviceStudy *device, const Bands *bands,
                         const Forecasts *forecasts, const IndexVec *kept,
                         const MomentVec *checkpoints, size_t limit) {
    Arena *scratch = arena_new(arena);
    Merger merger = {scratch,
                     device,
                     bands,
                     forecasts,
                     {checkpoints->items, checkpoints->count, 0},
                     .family_limit = limit / FAMILY_COST,
                     .likenesses = {.arena = scratch},
                     .latest = NEW_ARRAY(scratch, Latest, REMEMBERED_FAMILIES),
                     .bundle_ids = {.arena = scratch}};
    StackId free_stacks[BATCH] = {0};
    size_t next_kept = 0;
    for (size_t i = 0; i < request_count(device->run); i++) {
        const Request *request = request_at(device->run, i);
        if (i % BATCH == 0) {
            read_free_stacks(device, i, free_stacks);
        }
        if (next_kept < kept->count && kept->items[next_kept] == i) {
            next_kept++;
        } else if (request->born <= device->window.last &&
                   request->released > device->window.first) {
            merge_allocation(&merger, i, free_stacks[i % BATCH]);
        }
    }
    Merged merged = keep_largest(arena, &merger, limit);
    arena_free(scratch);
    return merged;
}
