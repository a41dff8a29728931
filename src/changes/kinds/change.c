#include "changes/kinds/change.h"

#include "base/text.h"
#include "base/units.h"
#include "changes/kinds/editors.h"

#include <math.h>
#include <string.h>

/* No batch is scaled or split further, and scaled sizes stay far from overflowing. */
#define LARGEST_VALUE 1024

#define TABLE_ROW(kind, name, parameter, basis, price, offer, apply)                               \
    {name, PARAMETER_##parameter, BASIS_##basis, PRICE_##price, OFFER_##offer},
const ChangeRow change_rows[CHANGE_KIND_COUNT] = {EACH_CHANGE(TABLE_ROW)};

#define EDITOR_OF_ROW(kind, name, parameter, basis, price, offer, apply) apply,
static void (*const editors[CHANGE_KIND_COUNT])(Editor *editor) = {EACH_CHANGE(EDITOR_OF_ROW)};

static Frameworks frameworks_of_loop(const Program *program) {
    static const char *const names[] = {[FRAMEWORK_TRAINER] = "trainer",
                                        [FRAMEWORK_LIGHTNING] = "lightning",
                                        [FRAMEWORK_FABRIC] = "fabric",
                                        [FRAMEWORK_ACCELERATE] = "accelerate",
                                        [FRAMEWORK_DEEPSPEED] = "deepspeed"};
    const char *recorded = program->recording->snapshot->facts.setup.framework;
    Frameworks frameworks = 0;
    for (Framework framework = 0; framework < COUNT_OF(names); framework++) {
        bool is_used = uses_framework(program->cues->frameworks, framework) ||
                       (recorded && text_equal(recorded, names[framework]));
        frameworks |= is_used << framework;
    }
    return frameworks;
}

/* DeepSpeed keeps gradients, master weights and state in buffers of its own. A call of zero_grad()
 * would lose micro-batches there, and it refuses an optimizer that it does not know. */
static bool is_up_to_deepspeed(ChangeKind kind, Frameworks frameworks) {
    return uses_framework(frameworks, FRAMEWORK_DEEPSPEED) &&
           (kind == CHANGE_ZERO_GRAD_FIRST || kind == CHANGE_PURE_BF16 || kind == CHANGE_OPTIMIZER);
}

Edit *change_edit(Arena *arena, const Account *account, Change change, Moment moment,
                  ChangeClues *clues) {
    Edit *edit = edit_new(arena, account);
    Editor editor = {arena_new(arena),
                     edit,
                     account->program,
                     account->program->run,
                     account->tensors.categories,
                     account,
                     change.value,
                     moment};
    editors[change.kind](&editor);
    arena_free(editor.scratch);
    *clues = editor.clues;
    clues->frameworks |= frameworks_of_loop(account->program);
    clues->is_withheld |= is_up_to_deepspeed(change.kind, clues->frameworks);
    return edit;
}

Price change_price(ChangeKind kind, const ChangeClues *clues) {
    return (Price)max_i64(change_rows[kind].price, clues->price);
}

static const char *const choices[] = {[OPTIMIZER_8BIT] = "8bit", [OPTIMIZER_SGD] = "sgd"};

const char *change_name(Arena *arena, Change change) {
    const ChangeRow *row = &change_rows[change.kind];
    switch (row->parameter) {
    case PARAMETER_NONE:
        return row->name;
    case PARAMETER_CHOICE:
        return arena_printf(
            arena, "%s=%s", row->name,
            choices[change.value == OPTIMIZER_SGD ? OPTIMIZER_SGD : OPTIMIZER_8BIT]);
    default:
        return arena_printf(arena, "%s=%s", row->name, decimal_text(change.value, 6).text);
    }
}

static const char *usage_of(Arena *arena, const ChangeRow *row) {
    switch (row->parameter) {
    case PARAMETER_NONE:
        return row->name;
    case PARAMETER_CHOICE:
        return arena_printf(arena, "%s=%s|%s=%s", row->name, choices[OPTIMIZER_8BIT], row->name,
                            choices[OPTIMIZER_SGD]);
    default:
        return arena_printf(arena, "%s=%s", row->name,
                            row->parameter == PARAMETER_COUNT ? "N" : "F");
    }
}

const char *change_names(Arena *arena) {
    const char *names = usage_of(arena, change_rows);
    for (ChangeKind kind = 1; kind < CHANGE_KIND_COUNT; kind++) {
        names = arena_printf(arena, "%s|%s", names, usage_of(arena, &change_rows[kind]));
    }
    return names;
}

static bool parse_choice(const char *text, double *value) {
    for (int choice = OPTIMIZER_8BIT; choice <= LAST_OPTIMIZER; choice++) {
        if (text_equal(text, choices[choice])) {
            *value = choice;
            return true;
        }
    }
    return false;
}

static bool parse_value(ChangeParameter parameter, const char *text, double *value) {
    if (parameter == PARAMETER_NONE || *text != '=') {
        return parameter == PARAMETER_NONE && *text == '\0';
    }
    if (parameter == PARAMETER_CHOICE) {
        return parse_choice(text + 1, value);
    }
    return parse_decimal(text + 1, value) && *value > 0 && *value <= LARGEST_VALUE &&
           (parameter == PARAMETER_FACTOR || *value == floor(*value));
}

bool change_named(const char *name, Change *change) {
    for (*change = (Change){0}; change->kind < CHANGE_KIND_COUNT; change->kind++) {
        const ChangeRow *row = &change_rows[change->kind];
        if (starts_with(name, row->name) &&
            parse_value(row->parameter, name + strlen(row->name), &change->value)) {
            return true;
        }
    }
    return false;
}
