#include "load/harvest.h"

#include "load/finish.h"
#include "load/limits.h"
#include "load/schema/bundle.h"
#include "load/schema/schema.h"

void harvest_open_document(Harvest *harvest) {
    if (!harvest->store) {
        harvest->store = store_new(arena_new(harvest->scratch), harvest->arena, harvest->reader);
    }
    harvest->first_snapshot = harvest->snapshots.count;
    harvest->first_summary = harvest->summaries.count;
}

/* A store that gave nothing serves again, since a log can have millions of documents. */
void harvest_close_document(Harvest *harvest) {
    Store *store = harvest->store;
    bool has_snapshots = harvest->snapshots.count > harvest->first_snapshot;
    bool has_summaries = harvest->summaries.count > harvest->first_summary;
    harvest->document++;
    harvest->fruitful_count += has_snapshots;
    if (has_snapshots || has_summaries ||
        reader_offset(store->reader) - store->start > MAX_CACHE_SIZE) {
        harvest->is_certain |= store->is_recording;
        harvest->store = NULL;
        arena_free(has_summaries ? NULL : store->lasting);
        arena_free(has_snapshots ? NULL : store->entries.packed_arena);
        arena_free(store->arena);
    }
}

Snapshot *harvest_snapshot(Harvest *harvest) {
    if (harvest->snapshots.count == MAX_SNAPSHOTS) {
        fail(STATUS_BAD_INPUT, "passes the limit of 16,384 snapshots in one file");
    }
    Snapshot *snapshot = snapshot_new(arena_new(harvest->arena));
    snapshot->format = harvest->format;
    VEC_PUSH(harvest->scratch, &harvest->snapshots, snapshot);
    VEC_PUSH(harvest->scratch, &harvest->documents, (int64_t)harvest->document);
    return snapshot;
}

typedef struct {
    Schema *schema;
    Value root;
    Snapshot *snapshot;
} Placing;

static void place(void *context) {
    const Placing *placing = context;
    schema_read_snapshot(placing->schema, placing->root, placing->snapshot);
}

static void place_member(Harvest *harvest, Schema *schema, const BundleMember *member) {
    Placing placing = {schema, member->root, harvest_snapshot(harvest)};
    placing.snapshot->path = arena_copy_text(placing.snapshot->arena, member->place);
    Error error;
    if (!attempt(place, &placing, &error)) {
        fail(error.status, "%s%s%s", member->place, *member->place ? ": " : "", error.message);
    }
}

void harvest_value(Harvest *harvest, Value root) {
    Store *store = harvest->store;
    BundleMemberVec members = bundle_members(store, root);
    if (members.count == 0 && harvest->document == 0 && may_be_empty_snapshot(store, root)) {
        VEC_PUSH(store->arena, &members, (BundleMember){root, ""});
    }
    if (members.count == 0) {
        return;
    }
    Schema *schema = schema_new(store);
    for (size_t i = 0; i < members.count; i++) {
        place_member(harvest, schema, &members.items[i]);
    }
    schema_finish(schema);
}

void harvest_summaries(Harvest *harvest, InputSummaryVec summaries) {
    for (size_t i = 0; i < summaries.count; i++) {
        VEC_PUSH(harvest->arena, &harvest->summaries, summaries.items[i]);
        harvest->store->is_recording = true;
    }
}

bool harvest_is_certain(const Harvest *harvest) {
    return harvest->is_certain || (harvest->store && harvest->store->is_recording);
}

Loaded harvest_finish(Harvest *harvest) {
    if (harvest->snapshots.count == 0 && harvest->summaries.count == 0) {
        refuse(REFUSAL_UNRELATED,
               "not a memory snapshot: it has no \"segments\" of PyTorch's allocator (is it a "
               "checkpoint or a config?); write one with torch.cuda.memory._dump_snapshot()");
    }
    Loaded loaded = {.summaries = harvest->summaries, .is_doubtful = !harvest_is_certain(harvest)};
    for (size_t i = 0; i < harvest->snapshots.count; i++) {
        Snapshot *snapshot = harvest->snapshots.items[i];
        if (harvest->fruitful_count > 1) {
            snapshot->path = arena_printf(snapshot->arena, "[%" PRId64 "]%s",
                                          harvest->documents.items[i], snapshot->path);
        }
        snapshot_finish(snapshot);
        VEC_PUSH(harvest->arena, &loaded.snapshots, snapshot);
    }
    return loaded;
}
