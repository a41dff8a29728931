#include "render/text/advice_words.h"

#include "base/text.h"
#include "base/units.h"
#include "render/text/change_words.h"
#include "render/text/instructions/instruction.h"
#include "render/text/prose.h"
#include "render/text/setting_words.h"

#include <string.h>

static const char *lines_of(Arena *arena, const Advice *advice) {
    const char *first = advice->site.text;
    const char *second = advice->clues.second_line.text;
    return first && second ? arena_printf(arena, "%s and %s", first, second) : first;
}

static Instruction instruct(Arena *arena, const DeviceStudy *device, const Plan *plan,
                            const Advice *advice) {
    return instruction_for(&(Situation){arena, plan, advice, &device->study->snapshot->facts,
                                        advice->clues.frameworks, lines_of(arena, advice)});
}

/* "if CONDITION, TEXT" */
static const char *with_condition(Arena *arena, const Instruction *instruction, const char *text) {
    return instruction->condition ? arena_printf(arena, "if %s, %s", instruction->condition, text)
                                  : text;
}

static const char *sentence_of(Arena *arena, const Instruction *instruction) {
    const char *text = instruction->where
                           ? arena_printf(arena, "%s %s", instruction->what, instruction->where)
                           : instruction->what;
    return capitalised(arena, with_condition(arena, instruction, text));
}

/* A line break in a file's name would end the comment, and make code of the rest. */
static const char *comment(Arena *arena, const char *text) {
    char *line = arena_printf(arena, "# %s", text);
    for (char *at = line; (at = strpbrk(at, "\n\r")) != NULL;) {
        *at = ' ';
    }
    return line;
}

static void add_new_line(Arena *arena, TextVec *lines, const char *line) {
    if (!texts_hold(lines, line)) {
        VEC_PUSH(arena, lines, line);
    }
}

/* `remark` follows the first line, and may be NULL. Two changes that set the same option give the
 * same line, which is kept once. */
static void add_code(Arena *arena, TextVec *lines, const char *code, const char *remark) {
    while (code && *code) {
        int length = (int)strcspn(code, "\n");
        add_new_line(arena, lines,
                     remark ? arena_printf(arena, "%.*s  %s", length, code, comment(arena, remark))
                            : arena_printf(arena, "%.*s", length, code));
        code += length + (code[length] == '\n');
        remark = NULL;
    }
}

static void add_instruction(Arena *arena, TextVec *lines, const Instruction *instruction) {
    if (!instruction->code) {
        add_new_line(arena, lines, comment(arena, sentence_of(arena, instruction)));
        return;
    }
    add_code(arena, lines, instruction->imports, NULL);
    add_code(arena, lines, instruction->code,
             with_condition(arena, instruction,
                            instruction->where ? instruction->where : instruction->what));
}

/* `batch` scales the evaluation's batch too, which has an option of its own. */
static bool implies_eval_batch(const DeviceStudy *device, const Plan *plan) {
    return plan_change(plan, CHANGE_BATCH) && !plan_change(plan, CHANGE_EVAL_BATCH) &&
           (device->study->snapshot->facts.setup.evaluates == ANSWER_YES ||
            device->summary->stages.bytes[STAGE_EVALUATION] != UNKNOWN);
}

static void add_implied_lines(Arena *arena, const DeviceStudy *device, const Plan *plan,
                              TextVec *lines) {
    if (implies_eval_batch(device, plan)) {
        Advice advice = {{CHANGE_EVAL_BATCH, 1}, plan_change(plan, CHANGE_BATCH)->clues};
        Instruction instruction = instruct(arena, device, plan, &advice);
        add_instruction(arena, lines, &instruction);
    }
    if (plan->setting.key) {
        VEC_PUSH(arena, lines, setting_line(arena, device->study->snapshot, plan->setting.conf));
    }
}

TextVec plan_lines(Arena *arena, const DeviceStudy *device, const Plan *plan) {
    TextVec lines = {0};
    for (size_t i = 0; i < plan->changes.count; i++) {
        const Advice *advice = &plan->changes.items[i];
        /* Both optimizers that a plan may switch to make no temporaries, and one refuses `fused`.
         */
        if (advice->change.kind != CHANGE_FUSED_OPTIMIZER || !plan_change(plan, CHANGE_OPTIMIZER)) {
            Instruction instruction = instruct(arena, device, plan, advice);
            add_instruction(arena, &lines, &instruction);
        }
    }
    add_implied_lines(arena, device, plan, &lines);
    return lines;
}

TextVec saving_lines(Arena *arena, const DeviceStudy *device, const Plan *saving) {
    Instruction instruction = instruct(arena, device, saving, saving->changes.items);
    bool is_bare = plan_change(saving, CHANGE_BATCH) && !instruction.code && !instruction.where;
    return is_bare ? (TextVec){0} : plan_lines(arena, device, saving);
}

const char *advice_action(Arena *arena, const DeviceStudy *device, const Advice *advice) {
    Plan alone = {0};
    VEC_PUSH(arena, &alone.changes, *advice);
    Instruction instruction = instruct(arena, device, &alone, advice);
    const char *sentence = sentence_of(arena, &instruction);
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
    statement->paste = (TextVec){0};
    if (plan->changes.count > 0) {
        Instruction instruction = instruct(arena, device, plan, plan->changes.items);
        action = sentence_of(arena, &instruction);
        statement->change = change_name(arena, plan->changes.items->change);
        add_code(arena, &statement->paste, instruction.imports, NULL);
        add_code(arena, &statement->paste, instruction.code, NULL);
    } else {
        action = setting_aim(arena, &plan->setting);
    }
    add_implied_lines(arena, device, plan, &statement->paste);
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
