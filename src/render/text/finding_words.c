#include "render/text/finding_words.h"

#include "base/units.h"
#include "render/text/advice_words.h"
#include "render/text/growth_words.h"
#include "render/text/moment_words.h"
#include "render/text/oom_words.h"
#include "render/text/peak_words.h"
#include "render/text/prose.h"
#include "render/text/remedy_words.h"
#include "render/text/warnings.h"

static Statement waiting_statement(Arena *arena, const DeviceStudy *device,
                                   const Finding *finding) {
    const int64_t *peaks = device->summary->peak.bytes;
    Statement statement = {
        FINDING_WAITING,
        arena_printf(arena,
                     "Up to %s had been freed but was waiting for another stream (record_stream), "
                     "most of it from %s.",
                     size_text(finding->bytes).text, site_phrase(arena, finding->site)),
        .remedy =
            "Keep such a tensor until the other stream is done and synchronise with events, "
            "instead of calling "
            "record_stream. For NCCL's before PyTorch 2.8, set TORCH_NCCL_AVOID_RECORD_STREAMS=1."};
    ADD_EVIDENCE(arena, &statement,
                 "So the device had to hold %s, though the allocated peak%s is %s.",
                 size_text(peaks[MEASURE_ACTIVE]).text, window_clause(arena, device->summary),
                 size_text(peaks[MEASURE_ALLOCATED]).text);
    statement_name_site(arena, &statement, finding->site);
    return statement;
}

static Statement workspaces_statement(Arena *arena, const Finding *finding) {
    Statement statement = {
        FINDING_WORKSPACES,
        arena_printf(arena,
                     "Each of %s has a cuBLAS workspace of its own, %s in all, and PyTorch never "
                     "frees them.",
                     counted(finding->count, "stream").text, size_text(finding->bytes).text),
        .remedy = "Make one side stream and use it again, instead of a new one each time."};
    if (finding->site.function) {
        ADD_EVIDENCE(arena, &statement, "The last was made at %s.", finding->site.text);
    }
    statement_name_site(arena, &statement, finding->site);
    return statement;
}

static Statement cache_statement(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    const IdleEvidence *idle = &finding->idle;
    const char *window = window_clause(arena, device->summary);
    Statement statement = {
        FINDING_CACHE,
        arena_printf(arena,
                     "The allocator reserved %s, which is %s more than was in use at any "
                     "%smoment%s. Other processes cannot use that memory.",
                     size_text(device->summary->peak.bytes[MEASURE_RESERVED]).text,
                     size_text(finding->bytes).text, *window ? "" : "recorded ", window)};
    if (idle->in_private_pools >= finding->bytes / 4) {
        ADD_EVIDENCE(
            arena, &statement,
            "%s is free in %s%s. Only the CUDA graphs or MemPools that own it can use it.",
            size_text(idle->in_private_pools).text,
            idle->pools == 1 ? "a private pool" : counted(idle->pools, "private pool").text,
            idle->pool_streams > 1 ? arena_printf(arena, ", spread over %s",
                                                  counted(idle->pool_streams, "stream").text)
                                   : "");
    }
    if (idle->in_private_pools >= finding->bytes / 4 &&
        (idle->pools > 1 || idle->pool_streams > 1)) {
        statement.remedy = "Graphs that never run at once share memory only if they are captured "
                           "in one pool and on one stream.";
    }
    if (!statement.remedy && can_be_replayed(device->recording)) {
        statement.remedy = "`snapviz what-if` finds the smallest device that the run fits in, and "
                           "the settings that lower that.";
    }
    if (idle->on_other_streams >= finding->bytes / 4) {
        ADD_EVIDENCE(arena, &statement,
                     "Each of %s has a cache of its own, and %s is free outside the largest.",
                     counted(idle->streams, "stream").text, size_text(idle->on_other_streams).text);
    }
    return statement;
}

static Statement growth_with_change(Arena *arena, const DeviceStudy *device,
                                    const Finding *finding) {
    Statement statement = growth_statement(arena, device, finding);
    if (statement.remedy && finding->growth.peak_after != UNKNOWN) {
        statement.change = change_rows[CHANGE_FIX_LEAK].name;
    }
    return statement;
}

static Statement statement_of(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    switch (finding->kind) {
    case FINDING_OOM:
        return incident_statement(arena, device, finding->incident);
    case FINDING_ALTERNATIVES:
        return alternatives_statement(arena, device, finding->incident);
    case FINDING_PEAK:
        return peak_statement(arena, device, finding);
    case FINDING_SAVING:
        return saving_statement(arena, device, finding->saving);
    case FINDING_WAITING:
        return waiting_statement(arena, device, finding);
    case FINDING_WORKSPACES:
        return workspaces_statement(arena, finding);
    case FINDING_CACHE:
        return cache_statement(arena, device, finding);
    case FINDING_STEPS:
        return steps_statement(arena, device, finding);
    default:
        return growth_with_change(arena, device, finding);
    }
}

Study *worded_study(Arena *arena, const Snapshot *snapshot, const char *path,
                    const StudyOptions *options) {
    Study *study = study_new(arena, snapshot, path, options);
    study_put_into_words(arena, study, (StudyWording){statement_of, saving_lines, warnings_for});
    return study;
}
