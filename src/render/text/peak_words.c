#include "render/text/peak_words.h"

#include "base/units.h"
#include "render/text/moment_words.h"
#include "render/text/prose.h"
#include "render/text/warnings.h"

static void explain_older_blocks(Arena *arena, const Finding *finding, Statement *statement) {
    if (finding->peak.older_inferred > finding->bytes / 10) {
        ADD_EVIDENCE(arena, statement,
                     "%s of that is older than the recording. Its categories are inferred from its "
                     "sizes and from what frees it.",
                     size_text(finding->peak.older_inferred).text);
    }
    if (finding->peak.older_unknown > finding->bytes / 10) {
        statement->remedy = arena_printf(arena,
                                         "%s is unknown because it is older than the recording, as "
                                         "weights often are. To see whose it "
                                         "is, use `snapviz record`, or call " RECORD_HISTORY
                                         " before building the model.",
                                         size_text(finding->peak.older_unknown).text);
    }
}

/* The OOM's finding has said who held the memory. */
static const char *peak_before_crash(Arena *arena, const DeviceStudy *device,
                                     const Finding *finding) {
    const char *window = window_clause(arena, device->summary);
    ShortText peak = size_text(finding->bytes);
    Moment crash = (Moment)device_crash(device->summary)->event;
    if (run_totals(device->run, crash).allocated == finding->bytes) {
        return arena_printf(arena, "The peak%s, %s, is what was allocated when it ran out.", window,
                            peak.text);
    }
    const char *stage = stage_clause(arena, device, finding->moment);
    return arena_printf(arena, "The peak%s, %s, came %s%s%s.", window, peak.text,
                        finding->moment < crash ? "earlier" : "later", *stage ? "," : "", stage);
}

static const char *headline(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    const DeviceSummary *summary = device->summary;
    const char *stage = stage_clause(arena, device, finding->moment);
    ShortText size = size_text(finding->bytes);
    const char *opening =
        summary->events == 0
            ? arena_printf(arena, "The snapshot holds %s", size.text)
            : arena_printf(arena, "The peak%s is %s%s%s", window_clause(arena, summary), size.text,
                           *stage ? "," : "", stage);
    if (categories_explain_most(&summary->categories)) {
        return arena_printf(arena, "%s, led by %s.", opening,
                            top_categories_phrase(arena, &summary->categories, finding->bytes,
                                                  finding->peak.unknown_holder));
    }
    if (summary->sites.count > 1 || summary->sites.items[0].site.function) {
        return arena_printf(arena, "%s, led by %s.", opening,
                            top_sites_phrase(arena, &summary->sites));
    }
    return arena_printf(arena, "%s, all of it in %s.", opening,
                        site_phrase(arena, summary->sites.items[0].site));
}

static void describe_place(Arena *arena, const DeviceStudy *device, const Finding *finding,
                           Statement *statement) {
    int64_t training = device->summary->stages.bytes[STAGE_TRAINING];
    if (stage_of_moment(device->program, finding->moment) == STAGE_EVALUATION &&
        training != UNKNOWN) {
        ADD_EVIDENCE(arena, statement, "Training itself peaks at %s.", size_text(training).text);
    }
    if (finding->peak.range) {
        ADD_EVIDENCE(arena, statement, "It is reached inside the range \"%s\".",
                     finding->peak.range);
    }
}

Statement peak_statement(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    const DeviceSummary *summary = device->summary;
    if (finding->bytes == 0) {
        return (Statement){FINDING_PEAK, arena_printf(arena, "No memory is allocated%s.",
                                                      window_clause(arena, summary))};
    }
    if (device_crash(summary)) {
        return (Statement){FINDING_PEAK, peak_before_crash(arena, device, finding)};
    }
    Statement statement = {FINDING_PEAK, headline(arena, device, finding)};
    name_top_sites(arena, &statement, &summary->sites);
    statement_name_site(arena, &statement, finding->peak.unknown_holder);
    describe_logits(arena, device, finding->moment, &statement);
    explain_older_blocks(arena, finding, &statement);
    describe_place(arena, device, finding, &statement);
    if (categories_explain_most(&summary->categories) &&
        (summary->sites.count > 1 || summary->sites.items[0].site.function)) {
        ADD_DETAIL(arena, &statement, "%s", holders_sentence(arena, &summary->sites, false));
    }
    return statement;
}
