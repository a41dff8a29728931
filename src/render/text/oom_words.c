#include "render/text/oom_words.h"

#include "base/units.h"
#include "findings/incidents.h"
#include "render/text/oom_state_words.h"
#include "render/text/prose.h"
#include "render/text/remedy_words.h"

enum { MOST_CALLERS = 5 };

const char *stage_phrase(Arena *arena, const DeviceStudy *device, Moment moment) {
    static const char *const phases[PHASE_NEVER] = {
        [PHASE_SETUP] = "the setting up of the model", [PHASE_DATA] = "the loading of data",
        [PHASE_FORWARD] = "the forward pass",          [PHASE_BACKWARD] = "the backward pass",
        [PHASE_OPTIMIZER] = "the optimizer's update",
    };
    const char *phase = phases[phase_of_moment(device->program, moment)];
    int64_t step = step_of_moment(device->program, moment);
    if (step == UNKNOWN || device->program->main_loop->kind == LOOP_PLAIN) {
        return phase;
    }
    bool counts_from_start = device->program->history == HISTORY_WHOLE;
    const char *name = arena_printf(arena, "%sstep %s", counts_from_start ? "" : "recorded ",
                                    count_text(step).text);
    return phase ? arena_printf(arena, "%s of %s", phase, name) : name;
}

const char *requester_phrase(Arena *arena, const DeviceStudy *device, Site site, Moment moment) {
    const char *stage = stage_phrase(arena, device, moment);
    if (site.file || !stage) {
        return site.function ? site.text : "a call with no stack";
    }
    return site.function ? arena_printf(arena, "%s, in %s,", site.text, stage) : stage;
}

/* The verdict describes one moment. The step may have been heading for too much in any case. */
static const char *blame_for_fragmentation(const Oom *oom) {
    return oom->cause == CAUSE_FRAGMENTATION ? " from fragmentation" : "";
}

static const char *headline(const OomWriter *writer) {
    Arena *arena = writer->arena;
    const Oom *oom = writer->oom;
    const char *request =
        arena_printf(arena, "%s asked for %s",
                     requester_phrase(arena, writer->device, oom->site, (Moment)oom->event),
                     size_text(oom->size).text);
    const char *opening = oom->survived == ANSWER_YES
                              ? "The program went on after running out of memory"
                              : "Out of memory";
    ShortText free = size_text(max_i64(oom->cached_free, 0) + max_i64(oom->device_free, 0));
    if (piled_up_bytes(writer->incident) > 0) {
        return arena_printf(arena, "%s from %s: %s while earlier rounds of a loop still held %s.",
                            opening, cause_phrase(oom), request,
                            size_text(piled_up_bytes(writer->incident)).text);
    }
    switch (oom->verdict) {
    case VERDICT_LIMIT:
        return arena_printf(
            arena, "%s at a limit: %s and was refused, though the device reported %s free.",
            opening, request, size_text(oom->device_free).text);
    case VERDICT_FRAGMENTATION:
        return arena_printf(arena, "%s%s: %s while %s was free, but not in one usable piece.",
                            opening, blame_for_fragmentation(oom), request, free.text);
    case VERDICT_CAPACITY:
        if (oom->cached_free + oom->device_free >= oom->size) {
            return arena_printf(arena,
                                "%s with the device full: %s, and the %s that was free includes "
                                "the last few MiB, which "
                                "drivers do not hand out.",
                                opening, request, free.text);
        }
        return arena_printf(arena, "%s with the device full: %s, and only %s was free.", opening,
                            request, free.text);
    default:
        return arena_printf(arena, "%s: %s. The file does not say how much the device had free.",
                            opening, request);
    }
}

static const char *callers_phrase(OomWriter *writer) {
    Arena *arena = writer->arena;
    const Attribution *attribution = writer->device->study->attribution;
    StackId stack = writer->device->run->workload.failures.items[writer->incident->failure].stack;
    IndexVec path = {0};
    stack_path(arena, attribution, stack, SITE_NO_STACK, FRAMES_USER, &path);
    const char *callers = "";
    for (size_t i = 0; i < min_size(path.count, MOST_CALLERS); i++) {
        callers = arena_printf(arena, "%s%s%s", callers, i > 0 ? " ← " : "",
                               label_text(attribution, path.items[path.count - 1 - i]));
    }
    return arena_printf(arena, "%s%s", callers, path.count > MOST_CALLERS ? " ← …" : "");
}

static void describe_request(OomWriter *writer) {
    Arena *arena = writer->arena;
    const Incident *incident = writer->incident;
    if (incident->count > 1) {
        ADD_EVIDENCE(arena, &writer->statement,
                     "This happened %s, from event %s to event %s; the figures are for the last.",
                     counted(incident->count, "time").text, count_text(incident->first_event).text,
                     count_text(writer->oom->event).text);
    }
    const char *stage = stage_phrase(arena, writer->device, (Moment)writer->oom->event);
    if (writer->oom->site.file) {
        ADD_EVIDENCE(arena, &writer->statement, "The request%s%s (event %s): %s.",
                     stage ? ", in " : "", stage ? stage : "", count_text(writer->oom->event).text,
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
    writer.statement.text = headline(&writer);
    statement_name_site(arena, &writer.statement, oom->site);
    describe_request(&writer);
    /* One account in full is enough for a screen. */
    if (comes_first(device, incident)) {
        describe_oom_state(&writer);
        add_remedies(arena, device, incident, &writer.statement);
    }
    if (incident->others > 0) {
        ADD_EVIDENCE(arena, &writer.statement,
                     "The JSON summary lists %s of other sites or causes.",
                     counted(incident->others, "more OOM").text);
    }
    return writer.statement;
}
