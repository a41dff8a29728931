#include "render/text/advice_words.h"

#include "base/text.h"
#include "base/units.h"
#include "render/text/change_words.h"
#include "render/text/instructions/lines.h"
#include "render/text/prose.h"
#include "render/text/setting_words.h"

#include <string.h>

static void add_setting(Arena *arena, const DeviceStudy *device, const Plan *plan, TextVec *lines) {
    if (plan->setting.key) {
        VEC_PUSH(arena, lines, setting_line(arena, device->study->snapshot, plan->setting.conf));
    }
}

TextVec plan_lines(Arena *arena, const DeviceStudy *device, const Plan *plan) {
    Situation situation = situation_new(arena, device, plan);
    TextVec lines = lines_with_comments(&situation);
    add_setting(arena, device, plan, &lines);
    return lines;
}

TextVec saving_lines(Arena *arena, const DeviceStudy *device, const Plan *saving) {
    Situation situation = situation_new(arena, device, saving);
    Instruction instruction = instruction_for(&situation);
    bool is_bare = plan_change(saving, CHANGE_BATCH) && !instruction.code && !instruction.where;
    return is_bare ? (TextVec){0} : lines_with_comments(&situation);
}

const char *advice_action(Arena *arena, const DeviceStudy *device, const Advice *advice) {
    Plan alone = {0};
    VEC_PUSH(arena, &alone.changes, *advice);
    Situation situation = situation_new(arena, device, &alone);
    Instruction instruction = instruction_for(&situation);
    const char *sentence = instruction_sentence(arena, &instruction);
    const char *code = instruction.code;
    if (!code || strchr(code, '\n')) {
        return sentence;
    }
    int length = (int)strlen(code) - (ends_with(code, ",") || ends_with(code, ":"));
    return arena_printf(arena, "%s: %.*s", sentence, length, code);
}

void statement_advise(Arena *arena, const DeviceStudy *device, const Plan *plan,
                      const char *outcome, Statement *statement) {
    const char *action = NULL;
    if (plan->changes.count > 0) {
        Situation situation = situation_new(arena, device, plan);
        Instruction instruction = instruction_for(&situation);
        action = instruction_sentence(arena, &instruction);
        statement->change = change_name(arena, plan->changes.items->change);
        statement->paste = lines_after_sentence(&situation);
    } else {
        action = setting_aim(arena, &plan->setting);
        statement->paste = (TextVec){0};
    }
    if (plan->changes.count > 0 && plan->setting.key) {
        action = arena_printf(arena, "%s, and make the allocator's setting below", action);
    }
    add_setting(arena, device, plan, &statement->paste);
    statement->remedy = plan_prices(
        arena, plan,
        arena_printf(arena, "%s.%s%s", action, outcome ? " " : "", outcome ? outcome : ""));
    statement_name_plan(arena, statement, plan);
}

void statement_name_plan(Arena *arena, Statement *statement, const Plan *plan) {
    for (size_t i = 0; i < plan->changes.count; i++) {
        const Advice *advice = &plan->changes.items[i];
        statement_name_site(arena, statement, advice->site);
        statement_name_site(arena, statement, advice->clues.second_line);
        statement_name_site(arena, statement, advice->holder);
    }
}

Statement saving_statement(Arena *arena, const DeviceStudy *device, const Plan *saving) {
    Statement statement = {FINDING_SAVING, advice_cause(arena, saving->changes.items)};
    statement_advise(arena, device, saving,
                     arena_printf(arena, "The peak falls from %s to %s.",
                                  size_text(device->summary->peak.bytes[MEASURE_ALLOCATED]).text,
                                  predicted_size(arena, saving, saving->peak)),
                     &statement);
    return statement;
}
