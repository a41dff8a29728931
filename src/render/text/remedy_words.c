#include "render/text/remedy_words.h"

#include "base/units.h"
#include "render/text/change_words.h"
#include "render/text/compare_phrases.h"
#include "render/text/prose.h"

enum { MOST_ALTERNATIVES = 4 };

static const char *action_of(Arena *arena, const Trial *trial) {
    return trial->is_setting ? setting_action(arena, &trial->setting)
                             : advice_action(arena, &trial->advice);
}

static const char *room_phrase(Arena *arena, const Incident *incident, const Trial *trial) {
    bool is_estimate =
        !trial->is_setting && change_basis(trial->advice.change.kind) == BASIS_ESTIMATE;
    return arena_printf(arena, "%s%s to spare", is_estimate ? "about " : "",
                        size_text(max_i64(trial->rooms[incident->failure].least, 0)).text);
}

static void add_alternatives(Arena *arena, const Incident *incident, Statement *statement) {
    size_t listed = 0;
    bool has_setting = incident->advised->is_setting;
    for (size_t i = 0; i < incident->remedies.count && listed < MOST_ALTERNATIVES; i++) {
        const Trial *trial = incident->remedies.items[i];
        if (trial == incident->advised || (trial->is_setting && has_setting)) {
            continue;
        }
        Price price = trial->is_setting ? PRICE_FREE : change_price(trial->advice.change.kind);
        const char *action = action_of(arena, trial);
        ADD_EVIDENCE(arena, statement, "Also gets past it: %c%s (%s; %s).", action[0] | 0x20,
                     action + 1, room_phrase(arena, incident, trial), price_phrase(price));
        statement_name_site(arena, statement, trial->advice.site);
        has_setting |= trial->is_setting;
        listed++;
    }
}

static const char *outlook(const Incident *incident) {
    if (incident->falls_short) {
        return "The step was heading for more than that, so expect it to fail later unless more is "
               "saved.";
    }
    return incident->oom->survived == ANSWER_YES
               ? ""
               : "The recording ends there, so it cannot show that the rest fits.";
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
    return device->program->passes.count > 0
               ? "No single change or setting gets past this request in a replay. `snapviz what-if "
                 "--change` tries several together."
               : "No setting gets past this request in a replay, so the program has to hold less.";
}

void add_remedies(Arena *arena, const DeviceStudy *device, const Incident *incident,
                  Statement *statement) {
    const Trial *trial = incident->advised;
    const char *raise_cap =
        incident->oom->verdict == VERDICT_LIMIT ? "Raise the limit if you can. " : "";
    if (!incident->is_replayed) {
        return;
    }
    if (!trial) {
        statement->remedy =
            arena_printf(arena, "%s%s", raise_cap, with_no_remedy(device, incident));
        return;
    }
    add_alternatives(arena, incident, statement);
    bool has_cause = !trial->is_setting && trial->advice.change.kind != CHANGE_BATCH &&
                     (trial->advice.bytes > 0 || trial->advice.change.kind == CHANGE_EMPTY_CACHE);
    const char *assumption = trial->is_setting ? NULL : advice_assumption(&trial->advice);
    if (assumption) {
        VEC_PUSH(arena, &statement->evidence, assumption);
    }
    const char *after = outlook(incident);
    statement->remedy = arena_printf(
        arena, "%s%s%s%s: a replay then gets past this request with %s.%s%s", raise_cap,
        has_cause ? advice_cause(arena, &trial->advice) : "", has_cause ? " " : "",
        action_of(arena, trial), room_phrase(arena, incident, trial), *after ? " " : "", after);
    statement_name_site(arena, statement, trial->advice.site);
    statement_name_site(arena, statement, trial->advice.holder);
}
