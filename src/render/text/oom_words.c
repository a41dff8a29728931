#include "render/text/oom_words.h"

#include "base/units.h"
#include "render/text/moment_words.h"
#include "render/text/oom_state_words.h"
#include "render/text/plan_words.h"
#include "render/text/prose.h"
#include "render/text/remedy_words.h"

enum { MOST_CALLERS = 5 };

static StackId failed_stack(const OomWriter *writer) {
    return writer->device->run->workload.failures.items[writer->incident->failure].stack;
}

/* The verdict describes one moment. The step may have been heading for too much in any case. */
static const char *fullness_clause(Arena *arena, const Oom *oom, const char *free) {
    if (oom->verdict != VERDICT_CAPACITY) {
        return ", on the way to more than the device holds";
    }
    if (oom->cached_free + oom->device_free >= oom->size) {
        return arena_printf(arena,
                            ", and the %s that was free includes the last few MiB, which drivers "
                            "do not hand out",
                            free);
    }
    return arena_printf(arena, ", and only %s was free", free);
}

/* What follows "X asked for 2 GiB". */
static const char *cause_clause(Arena *arena, const Oom *oom) {
    ShortText free = size_text(max_i64(oom->cached_free, 0) + max_i64(oom->device_free, 0));
    switch (oom->cause) {
    case CAUSE_LEAK:
    case CAUSE_PILE_UP:
        return arena_printf(arena, " while earlier %s still held %s",
                            oom->stage == STAGE_EVALUATION && oom->cause == CAUSE_PILE_UP
                                ? "batches"
                                : "rounds of a loop",
                            size_text(oom->piled_up).text);
    case CAUSE_LIMIT:
        return arena_printf(arena, " and was refused, though the device reported %s free",
                            size_text(oom->device_free).text);
    case CAUSE_FRAGMENTATION:
        return arena_printf(arena, " while %s was free, but not in one usable piece", free.text);
    case CAUSE_CAPACITY:
        return fullness_clause(arena, oom, free.text);
    default:
        return ". The file does not say how much the device had free";
    }
}

static const char *headline(const OomWriter *writer) {
    static const char *const causes[] = {
        [CAUSE_LIMIT] = " at a limit",
        [CAUSE_FRAGMENTATION] = " from fragmentation",
        [CAUSE_CAPACITY] = " with the device full",
        [CAUSE_LEAK] = " from a leak",
        [CAUSE_PILE_UP] = " from a pile-up",
        [CAUSE_UNKNOWN] = "",
    };
    Arena *arena = writer->arena;
    const Oom *oom = writer->oom;
    const char *stage = stage_phrase(arena, writer->device, (Moment)oom->event);
    const char *opening =
        arena_printf(arena, "%s%s",
                     oom->survived == ANSWER_YES ? "The program went on after running out of memory"
                                                 : "Out of memory",
                     causes[oom->cause]);
    const char *requester = requester_phrase(arena, writer->device, failed_stack(writer));
    if (stage && oom->site.function) {
        opening = arena_printf(arena, "%s%s in %s", opening, *causes[oom->cause] ? "," : "", stage);
    } else if (stage) {
        requester = stage;
    }
    return arena_printf(arena, "%s: %s asked for %s%s.", opening, requester,
                        size_text(oom->size).text, cause_clause(arena, oom));
}

static const char *callers_phrase(OomWriter *writer) {
    Arena *arena = writer->arena;
    const Attribution *attribution = writer->device->study->attribution;
    IndexVec path = {0};
    stack_path(arena, attribution, failed_stack(writer), SITE_NO_STACK, FRAMES_USER, &path);
    const char *callers = "";
    for (size_t i = 0; i < min_size(path.count, MOST_CALLERS); i++) {
        callers = arena_printf(arena, "%s%s%s", callers, i > 0 ? " ← " : "",
                               label_text(attribution, path.items[path.count - 1 - i]));
    }
    return arena_printf(arena, "%s%s", callers, path.count > MOST_CALLERS ? " ← …" : "");
}

static void describe_repeats(OomWriter *writer) {
    Arena *arena = writer->arena;
    const Incident *incident = writer->incident;
    if (incident->count > 1) {
        ADD_EVIDENCE(arena, &writer->statement,
                     "This happened %s, from event %s to event %s; the figures are for the last.",
                     counted(incident->count, "time").text, count_text(incident->first_event).text,
                     count_text(writer->oom->event).text);
    }
    if (incident->others > 0) {
        ADD_EVIDENCE(arena, &writer->statement,
                     "The JSON summary lists %s of other sites or causes.",
                     counted(incident->others, "more OOM").text);
    }
}

static void add_details(OomWriter *writer, bool names_holders) {
    Arena *arena = writer->arena;
    const Incident *incident = writer->incident;
    if (names_holders && incident->sites.count > 0 &&
        categories_explain_most(&incident->categories)) {
        ADD_DETAIL(arena, &writer->statement, "%s",
                   holders_sentence(arena, &incident->sites, true));
    }
    if (writer->oom->site.file) {
        ADD_DETAIL(arena, &writer->statement, "The request for %s (event %s): %s.",
                   size_text(writer->oom->size).text, count_text(writer->oom->event).text,
                   callers_phrase(writer));
    }
}

static Statement probe_statement(Arena *arena, const Incident *incident) {
    Statement statement = {
        FINDING_NOTE,
        arena_printf(arena,
                     "cuDNN asked for a workspace that did not fit %s, for %s the last time, and "
                     "went on with "
                     "another algorithm. That is no failure.",
                     incident->count == 1 ? "once" : counted(incident->count, "time").text,
                     size_text(incident->oom->size).text)};
    return statement;
}

static bool comes_first(const DeviceStudy *device, const Incident *incident) {
    const Finding *finding = device->findings.items;
    while (finding->kind != FINDING_OOM) {
        finding++;
    }
    return finding->incident == incident;
}

Statement incident_statement(Arena *arena, const DeviceStudy *device, const Incident *incident) {
    const Oom *oom = incident->oom;
    if (oom->is_probe) {
        return probe_statement(arena, incident);
    }
    OomWriter writer = {arena, device, incident, oom, {FINDING_OOM}};
    const char *need = need_headline(arena, device, incident);
    writer.statement.text = need ? need : headline(&writer);
    statement_name_site(arena, &writer.statement, oom->site);
    /* One account in full is enough for a screen. */
    bool is_in_full = comes_first(device, incident);
    if (is_in_full) {
        describe_oom_state(&writer);
        add_remedies(arena, device, incident, &writer.statement);
    }
    describe_repeats(&writer);
    add_details(&writer, is_in_full);
    return writer.statement;
}
