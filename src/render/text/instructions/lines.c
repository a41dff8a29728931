#include "render/text/instructions/lines.h"

#include "base/text.h"
#include "render/text/instructions/batches.h"
#include "render/text/prose.h"

#include <string.h>

/* "if CONDITION, TEXT" */
static const char *with_condition(Arena *arena, const Instruction *instruction, const char *text) {
    return instruction->condition ? arena_printf(arena, "if %s, %s", instruction->condition, text)
                                  : text;
}

const char *instruction_sentence(Arena *arena, const Instruction *instruction) {
    const char *text = instruction->what;
    if (instruction->where) {
        /* "In TrainingArguments" says where the code goes, and not where anything happens. */
        bool places_code = instruction->code && starts_with(instruction->where, "in ");
        text = arena_printf(arena, "%s%s %s", text, places_code ? ", with this" : "",
                            instruction->where);
    }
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
        add_new_line(arena, lines, comment(arena, instruction_sentence(arena, instruction)));
        return;
    }
    add_code(arena, lines, instruction->imports, NULL);
    const char *remark =
        instruction->where || instruction->condition
            ? with_condition(arena, instruction,
                             instruction->where ? instruction->where : instruction->what)
            : NULL;
    add_code(arena, lines, instruction->code, remark);
}

static void add_change(Situation situation, const Advice *advice, TextVec *lines) {
    situation.advice = advice;
    Instruction instruction = instruction_for(&situation);
    add_instruction(situation.arena, lines, &instruction);
}

/* A plan's figure may need a smaller batch for the evaluation, though it names none: `batch` scales
 * that too, and a framework may chunk the loss only in training. */
static void add_implied_change(const Situation *situation, TextVec *lines) {
    const Plan *plan = situation->plan;
    if (!plan_change(plan, CHANGE_EVAL_BATCH) && situation->evaluates &&
        batches_of(situation).eval_factor != 1) {
        add_change(*situation, &(Advice){{CHANGE_EVAL_BATCH, 1}, plan->changes.items->clues},
                   lines);
    }
}

TextVec lines_after_sentence(const Situation *situation) {
    Instruction instruction = instruction_for(situation);
    TextVec lines = {0};
    add_code(situation->arena, &lines, instruction.imports, NULL);
    add_code(situation->arena, &lines, instruction.code, NULL);
    add_implied_change(situation, &lines);
    return lines;
}

TextVec lines_with_comments(const Situation *situation) {
    const Plan *plan = situation->plan;
    TextVec lines = {0};
    for (size_t i = 0; i < plan->changes.count; i++) {
        const Advice *advice = &plan->changes.items[i];
        /* Neither optimizer that a plan may switch to makes temporaries, and one refuses `fused`.
         */
        if (advice->change.kind != CHANGE_FUSED_OPTIMIZER || !plan_change(plan, CHANGE_OPTIMIZER)) {
            add_change(*situation, advice, &lines);
        }
    }
    add_implied_change(situation, &lines);
    return lines;
}
