#include "changes/kinds/change.h"

#include "base/text.h"
#include "base/units.h"
#include "changes/kinds/editors.h"

#include <string.h>

#define LARGEST_VALUE 1024

#define TABLE_ROW(kind, name, parameter, basis, price, offer, apply)                               \
    {name, parameter, BASIS_##basis, PRICE_##price, OFFER_##offer},
const ChangeRow change_rows[CHANGE_KIND_COUNT] = {EACH_CHANGE(TABLE_ROW)};

#define EDITOR_OF_ROW(kind, name, parameter, basis, price, offer, apply) apply,
static void (*const editors[CHANGE_KIND_COUNT])(Editor *editor) = {EACH_CHANGE(EDITOR_OF_ROW)};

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
    return edit;
}

const char *change_name(Arena *arena, Change change) {
    const ChangeRow *row = &change_rows[change.kind];
    return row->parameter
               ? arena_printf(arena, "%s=%s", row->name, decimal_text(change.value, 6).text)
               : row->name;
}

const char *change_names(Arena *arena) {
    const char *names = "";
    for (const ChangeRow *row = change_rows; row < change_rows + CHANGE_KIND_COUNT; row++) {
        names = arena_printf(arena, "%s%s%s%s%s", names, *names ? "|" : "", row->name,
                             row->parameter ? "=" : "", row->parameter ? row->parameter : "");
    }
    return names;
}

static bool parse_value(const ChangeRow *row, const char *text, double *value) {
    if (!row->parameter) {
        return *text == '\0';
    }
    return *text == '=' && parse_decimal(text + 1, value) && *value > 0 && *value <= LARGEST_VALUE;
}

bool change_named(const char *name, Change *change) {
    for (*change = (Change){0}; change->kind < CHANGE_KIND_COUNT; change->kind++) {
        const ChangeRow *row = &change_rows[change->kind];
        if (starts_with(name, row->name) &&
            parse_value(row, name + strlen(row->name), &change->value)) {
            return true;
        }
    }
    return false;
}
