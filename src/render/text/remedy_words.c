#include "render/text/remedy_words.h"

#include "base/units.h"
#include "findings/findings.h"
#include "findings/incidents.h"
#include "render/text/advice_words.h"
#include "render/text/change_words.h"
#include "render/text/plan_words.h"
#include "render/text/prose.h"
#include "render/text/setting_words.h"

enum { MOST_ALTERNATIVES = 3 };

static const char *action_of(Arena *arena, const DeviceStudy *device, const Plan *trial) {
    return trial->setting.key ? setting_action(arena, device->study->snapshot, &trial->setting)
                              : advice_action(arena, device, trial->changes.items);
}

static const char *room_phrase(Arena *arena, const Incident *incident, const Plan *trial) {
    int64_t room = max_i64(trial->rooms[incident->failure].least, 0);
    return arena_printf(arena, "%s to spare", predicted_size(arena, trial, room));
}

Statement alternatives_statement(Arena *arena, const DeviceStudy *device,
                                 const Incident *incident) {
    Statement statement = {FINDING_ALTERNATIVES, "Each of these also gets past that request:"};
    bool has_setting = false;
    for (size_t i = 0; i < incident->remedies.count && statement.evidence.count < MOST_ALTERNATIVES;
         i++) {
        const Plan *trial = incident->remedies.items[i];
        if (!is_alternative(incident, trial) || (trial->setting.key && has_setting)) {
            continue;
        }
        ADD_EVIDENCE(arena, &statement, "%s (%s; %s).", action_of(arena, device, trial),
                     room_phrase(arena, incident, trial), price_phrase(plan_price(trial)));
        statement_name_plan(arena, &statement, trial);
        has_setting |= trial->setting.key != NULL;
    }
    if (statement.evidence.count == 1) {
        statement.text = "This also gets past that request:";
    }
    return statement;
}

static const char *outlook(const Incident *incident) {
    return incident->oom->survived == ANSWER_YES ? ""
                                                 : "Whether the rest of the run fits is unknown.";
}

static const char *with_no_remedy(const DeviceStudy *device, const Incident *incident) {
    if (incident->oom->verdict == VERDICT_LIMIT) {
        return "No change or setting that snapviz knows gets past this request under that limit.";
    }
    if (!incident->replay_fails_too) {
        return "A replay does not reproduce this OOM, so it proves no remedy.";
    }
    if (incident->free_in_other_pools >= incident->oom->size / 2) {
        return "No setting gets past this request. Release the CUDA graphs or MemPools that are no "
               "longer needed, or let them share one pool.";
    }
    if (incident->completion && incident->oom->needed > incident->capacity &&
        device->program->passes.count > 0) {
        return "No combination of the changes that snapviz knows makes this fit. It takes a larger "
               "device, several of them, or a smaller model.";
    }
    return device->program->passes.count > 0
               ? "No single change or setting gets past this request in a replay. `snapviz what-if "
                 "--change` tries several together."
               : "No setting gets past this request in a replay, so the program has to hold less.";
}

void add_remedies(Arena *arena, const DeviceStudy *device, const Incident *incident,
                  Statement *statement) {
    const Plan *trial = incident->advised;
    const char *raise_cap =
        incident->oom->verdict == VERDICT_LIMIT ? "Raise the limit if you can. " : "";
    if (!incident->is_replayed) {
        return;
    }
    if (leads_with_plan(incident)) {
        statement_give_plan(arena, device, incident->plan, statement);
        statement->remedy = arena_printf(arena, "%s%s", raise_cap, statement->remedy);
        return;
    }
    if (!trial) {
        statement->remedy =
            arena_printf(arena, "%s%s", raise_cap, with_no_remedy(device, incident));
        return;
    }
    statement_advise(arena, device, trial,
                     arena_printf(arena, "%sA replay then gets past this request with %s.",
                                  remedy_cause(arena, trial), room_phrase(arena, incident, trial)),
                     statement);
    const char *after = outlook(incident);
    statement->remedy =
        arena_printf(arena, "%s%s%s%s", raise_cap, statement->remedy, *after ? " " : "", after);
}
