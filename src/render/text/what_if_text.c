#include "render/text/what_if_text.h"

#include "allocator/platform.h"
#include "base/text.h"
#include "base/units.h"
#include "changes/search/batch_search.h"
#include "findings/incidents.h"
#include "render/text/advice_words.h"
#include "render/text/change_words.h"
#include "render/text/instructions/batches.h"
#include "render/text/moment_words.h"
#include "render/text/plan_words.h"
#include "render/text/prose.h"
#include "render/text/remedy_words.h"
#include "render/text/savings_table.h"
#include "render/text/setting_words.h"
#include "render/text/what_if_caveats.h"
#include "render/write/document.h"
#include "render/write/table.h"

const char *replay_obstacle(const DeviceStudy *device) {
    if (!device) {
        return "nothing was allocated on a GPU";
    }
    if (!device->study->snapshot->tells.allocator) {
        return "a profiler export has no segments or streams; record an allocator snapshot, with "
               "`snapviz record`";
    }
    return device->summary->device == HOST_DEVICE
               ? "pinned host memory has an allocator of its own"
               : "it has no history; record one, with `snapviz record`";
}

static const char *conf_phrase(const char *conf) {
    return *conf ? conf : "the default settings";
}

static const char *premise(Arena *arena, const Prediction *prediction) {
    TextVec parts = {0};
    for (size_t i = 0; i < prediction->plan.changes.count; i++) {
        VEC_PUSH(arena, &parts, change_name(arena, prediction->plan.changes.items[i].change));
    }
    VEC_PUSH(arena, &parts, conf_phrase(prediction->grounds.conf));
    return arena_printf(arena, "With %s", prose_list(arena, &parts));
}

static const char *failure_phrase(Arena *arena, const Prediction *prediction) {
    if (prediction->capacity == UNKNOWN || (prediction->grounds.caveats & CAVEAT_CAP_ASSUMED)) {
        return "the run does not fit under its limit";
    }
    const char *text =
        arena_printf(arena, "the run does not fit in %s", size_text(prediction->capacity).text);
    return prediction->simulation.ending == ENDING_FAILS
               ? text
               : arena_printf(arena, "%s: its peak was %s", text,
                              size_text(prediction->plan.peak).text);
}

static const char *peaks_phrase(Arena *arena, const Prediction *prediction) {
    const char *bound = prediction->plan.fits != ANSWER_YES           ? "no less than "
                        : prediction->grounds.basis == BASIS_ESTIMATE ? "about "
                                                                      : "";
    int64_t reserved = prediction->simulation.peak_reserved;
    return arena_printf(
        arena, "the run peaks at %s%s allocated%s", bound, size_text(prediction->plan.peak).text,
        reserved == UNKNOWN ? ""
                            : arena_printf(arena, " and %s reserved", size_text(reserved).text));
}

static bool has_whole_completion(const DeviceStudy *device) {
    return device->completion && device->completion->basis != COMPLETED_IN_PART;
}

static const char *outcome(Arena *arena, const Prediction *prediction) {
    if (prediction->plan.fits == ANSWER_NO) {
        return failure_phrase(arena, prediction);
    }
    /* A size that the run fits in must still do so when it is typed back. */
    int64_t capacity = prediction->capacity;
    const char *within =
        capacity == UNKNOWN
            ? ""
            : arena_printf(arena, " in %s",
                           size_text(prediction->plan.fits == ANSWER_YES ? size_rounded_up(capacity)
                                                                         : capacity)
                               .text);
    if (prediction->fails_later) {
        return arena_printf(arena,
                            "the replay gets past the failed request%s, but the "
                            "rest of the step is not expected to fit",
                            within);
    }
    if (prediction->simulation.ending == ENDING_GETS_PAST &&
        has_whole_completion(prediction->grounds.device)) {
        return arena_printf(arena, "the replay gets past the failed request%s, and %s", within,
                            prediction->further ? "the rest of the step only just fits, if at all"
                                                : "so should the rest of the step");
    }
    if (prediction->simulation.ending == ENDING_GETS_PAST) {
        return arena_printf(arena,
                            "the replay gets past the failed request%s. Whether "
                            "the rest fits is unknown",
                            within);
    }
    if (prediction->capacity == UNKNOWN) {
        return peaks_phrase(arena, prediction);
    }
    if (prediction->plan.fits == ANSWER_UNKNOWN) {
        return arena_printf(
            arena, "what was recorded gets through%s. Whether the rest does is unknown", within);
    }
    return arena_printf(arena, "the run %s%s",
                        prediction->grounds.basis == BASIS_ESTIMATE ? "should fit" : "fits",
                        within);
}

static void describe_failure(Arena *arena, const Prediction *prediction, Statement *statement) {
    const Simulation *simulation = &prediction->simulation;
    const DeviceStudy *device = prediction->grounds.device;
    if (simulation->moment == START) {
        ADD_EVIDENCE(arena, statement, "%s",
                     "What was allocated before the recording began does not fit already.");
        return;
    }
    const char *stage = stage_clause(arena, device, simulation->moment);
    ADD_EVIDENCE(arena, statement, "The first request to fail is at event %s%s%s: %s asks for %s.",
                 count_text(simulation->moment).text, *stage ? "," : "", stage,
                 requester_phrase(arena, device, simulation->stack),
                 size_text(simulation->size).text);
}

/* "6" where the recorder counted the batch, else "0.21 times the recorded one". */
static const char *largest_batch_phrase(Arena *arena, const Prediction *prediction) {
    int64_t present = prediction->grounds.device->study->snapshot->facts.setup.batch;
    return present > 0
               ? arena_printf(arena, "%s, against %s now",
                              count_text(scaled_count(present, prediction->largest_batch)).text,
                              count_text(present).text)
               : arena_printf(arena, "%s times the recorded one",
                              decimal_text(prediction->largest_batch, 2).text);
}

static void describe_largest_batch(Arena *arena, const Prediction *prediction,
                                   Statement *statement) {
    unsigned caveats = prediction->grounds.caveats;
    int64_t present = prediction->grounds.device->study->snapshot->facts.setup.batch;
    double factor = prediction->largest_batch;
    const char *verb = has_whole_completion(prediction->grounds.device) ? "should fit"
                       : caveats & CAVEAT_ENDS_AT_OOM                   ? "gets past that request"
                       : caveats & CAVEAT_LOWER_BOUND ? "gets through what was recorded"
                                                      : "fits";
    if (factor == 0 || (factor > 0 && present > 0 && factor * (double)present < 1)) {
        ADD_EVIDENCE(arena, statement, "With no other change, no batch %s, however small.", verb);
    } else if (factor > 0) {
        ADD_EVIDENCE(arena, statement, "The largest batch that %s is %s %s.", verb,
                     factor >= LARGEST_BATCH_TRIED ? "over" : "about",
                     largest_batch_phrase(arena, prediction));
    }
}

/* What to type for all that was asked about and would have an effect. */
static TextVec asked_lines(Arena *arena, const Prediction *prediction) {
    const DeviceStudy *device = prediction->grounds.device;
    Plan effective = {0};
    for (size_t i = 0; i < prediction->plan.changes.count; i++) {
        if (prediction->plan.changes.items[i].has_effect) {
            VEC_PUSH(arena, &effective.changes, prediction->plan.changes.items[i]);
        }
    }
    TextVec lines = plan_lines(arena, device, &effective);
    if (!text_equal(prediction->grounds.conf, recorded_conf(arena, device->recording)) &&
        !(prediction->grounds.caveats & CAVEAT_CANNOT_EXPAND) &&
        !is_other_backend(&device->recording->settings)) {
        VEC_PUSH(arena, &lines,
                 setting_line(arena, device->study->snapshot, prediction->grounds.conf));
    }
    return lines;
}

Statement prediction_statement(Arena *arena, const Prediction *prediction) {
    Statement statement = {
        prediction->plan.fits == ANSWER_NO || prediction->fails_later ? FINDING_OOM
                                                                      : FINDING_SAVING,
        arena_printf(arena, "%s, %s.", premise(arena, prediction), outcome(arena, prediction))};
    if (prediction->simulation.ending == ENDING_FAILS) {
        describe_failure(arena, prediction, &statement);
    }
    describe_largest_batch(arena, prediction, &statement);
    const DeviceStudy *device = prediction->grounds.device;
    bool fails = prediction->plan.fits == ANSWER_NO || prediction->fails_later;
    const char *floor = fails && prediction->plan.changes.count == 0
                            ? floor_sentence(arena, device, prediction->capacity)
                            : NULL;
    if (floor) {
        VEC_PUSH(arena, &statement.evidence, floor);
    }
    if (prediction->further && (fails || has_whole_completion(device))) {
        statement_give_plan(arena, device, prediction->further, &statement);
        return statement;
    }
    statement.paste = asked_lines(arena, prediction);
    if (statement.paste.count > 0) {
        statement.remedy = plan_prices(arena, &prediction->plan, "To try it, type this.");
        statement_name_plan(arena, &statement, &prediction->plan);
    }
    return statement;
}

/* After a crash the advice is the summary's, which a setting may only put off. */
static void put_change_first(Arena *arena, const DeviceStudy *device, Statement *statement) {
    const Incident *crash =
        device_crash(device->summary) && device->findings.items[0].kind == FINDING_OOM
            ? device->findings.items[0].incident
            : NULL;
    if (crash && (leads_with_plan(crash) || (crash->advised && !crash->advised->setting.key))) {
        add_remedies(arena, device, crash, statement);
    }
}

static const char *ranking_subject(unsigned caveats) {
    if (caveats & (CAVEAT_LOWER_BOUND | CAVEAT_PEAK_LOST)) {
        return "the run needs at least";
    }
    return caveats & CAVEAT_ENDS_AT_OOM ? "getting past the request that ran out of memory takes"
                                        : "the run fits in";
}

Statement ranking_statement(Arena *arena, const Ranking *ranking) {
    const Grounds *grounds = &ranking->grounds;
    bool is_bound = grounds->caveats & (CAVEAT_LOWER_BOUND | CAVEAT_PEAK_LOST);
    const char *about = grounds->basis == BASIS_ESTIMATE && !is_bound ? "about " : "";
    Statement statement = {FINDING_SAVING,
                           arena_printf(arena, "With %s, %s %s%s.", conf_phrase(grounds->conf),
                                        ranking_subject(grounds->caveats), about,
                                        size_text(ranking->printed_capacity).text)};
    if (ranking->helpful == 0) {
        ADD_EVIDENCE(arena, &statement, "%s",
                     "No other allocator setting lowers that by 1% or more.");
    } else {
        const RankedSetting *best = ranking->settings.items;
        statement_advise(arena, grounds->device, &(Plan){.setting = best->option},
                         arena_printf(arena, "That falls to %s%s.", about,
                                      size_text(best->printed_capacity).text),
                         &statement);
    }
    put_change_first(arena, grounds->device, &statement);
    return statement;
}

static void write_caveats(Out *out, TextVec caveats) {
    for (size_t i = 0; i < caveats.count; i++) {
        document_note(out, caveats.items[i]);
    }
}

/* The peak of a run that stops early is no saving, so it gets no difference. */
static bool is_either_cut_short(const Prediction *prediction) {
    return prediction->simulation.ending == ENDING_FAILS || prediction->grounds.device->completion;
}

static void add_peak(Table *table, const Prediction *prediction, Measure measure, int64_t peak) {
    int64_t recorded = prediction->grounds.recorded.bytes[measure];
    table_text(table, measure_name(measure));
    if (is_either_cut_short(prediction)) {
        table_bytes(table, recorded);
        table_bytes(table, peak);
    } else {
        table_change(table, recorded, peak);
    }
}

void prediction_details(Out *out, const Prediction *prediction) {
    const char *predicted =
        prediction->grounds.basis == BASIS_ESTIMATE ? ">Estimated" : ">Replayed";
    const char *const titles[] = {"Peak", ">Recorded", predicted, ">Change"};
    const char *const titles_without_change[] = {
        "Peak", ">Recorded",
        prediction->simulation.ending == ENDING_FAILS ? ">Until it fails" : ">Whole step"};
    Table table =
        is_either_cut_short(prediction) ? TABLE(out, titles_without_change) : TABLE(out, titles);
    add_peak(&table, prediction, MEASURE_ALLOCATED, prediction->plan.peak);
    add_peak(&table, prediction, MEASURE_RESERVED, prediction->simulation.peak_reserved);
    table_write(&table);
    write_caveats(out, prediction_caveats(out->arena, prediction));
}

static void settings_ranked_table(Out *out, const Ranking *ranking) {
    const char *const titles[] = {">Smallest capacity", ">Change",
                                  allocator_variable(ranking->grounds.device->study->snapshot),
                                  "Price"};
    Table table = TABLE(out, titles);
    for (size_t i = 0; i <= ranking->helpful; i++) {
        bool is_recorded = i == ranking->helpful;
        int64_t capacity =
            is_recorded ? ranking->printed_capacity : ranking->settings.items[i].printed_capacity;
        const char *conf = conf_phrase(is_recorded ? ranking->grounds.conf
                                                   : ranking->settings.items[i].option.conf);
        table_bytes(&table, capacity);
        table_difference(&table, is_recorded ? UNKNOWN : capacity - ranking->printed_capacity);
        table_text(&table, is_recorded ? arena_printf(out->arena, "%s (as recorded)", conf) : conf);
        table_text(&table, is_recorded ? "" : setting_price(&ranking->settings.items[i].option));
    }
    table_write(&table);
}

static void write_saving(Out *out, const DeviceStudy *device, const Plan *saving) {
    Arena *arena = out->arena;
    const Advice *advice = saving->changes.items;
    const char *assumption = advice_assumption(advice);
    Statement statement = {0};
    statement_advise(arena, device, saving,
                     assumption ? arena_printf(arena, "The figure assumes that %s.", assumption)
                                : NULL,
                     &statement);
    document_note(
        out, arena_printf(arena, "%s: %s", change_name(arena, advice->change), statement.remedy));
    document_paste(out, &statement.paste);
    out_raw(out, out->dialect == DIALECT_TERMINAL && statement.paste.count > 0 ? "\n" : "");
}

void ranking_details(Out *out, const Ranking *ranking) {
    const DeviceStudy *device = ranking->grounds.device;
    if (ranking->helpful > 0) {
        document_heading(out, "Allocator settings");
        settings_ranked_table(out, ranking);
    }
    if (device->savings.each.count > 0) {
        document_heading(out, savings_title(device->summary));
        savings_table(out, device->summary);
    }
    for (size_t i = 0; i < device->savings.each.count; i++) {
        write_saving(out, device, &device->savings.each.items[i]);
    }
    document_note(out,
                  "Near its smallest capacity a run may empty its cache often, which is slow.");
    write_caveats(out, grounds_caveats(out->arena, &ranking->grounds));
}
