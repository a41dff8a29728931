#include "render/text/stack_tree.h"

#include "base/text.h"
#include "base/units.h"
#include "render/write/document.h"

enum { FIGURES_WIDTH = 19, LONGEST_ROW = 240 };

#define ROW "%10s  %5s  %s\n"

static const char *lines_below(const Branch *branch) {
    return branch->is_last ? "  " : "│ ";
}

static const char *lines_beside(const Branch *branch) {
    if (branch->continues) {
        return lines_below(branch);
    }
    return branch->is_last ? "└ " : "├ ";
}

void stack_tree(Out *out, const BranchVec *branches) {
    if (branches->count == 0) {
        return;
    }
    Arena *arena = out->arena;
    size_t room = out->columns > FIGURES_WIDTH ? out->columns - FIGURES_WIDTH : LONGEST_ROW;
    /* By depth: the lines of the branches that the row is inside. */
    const char **margins = NEW_ARRAY(arena, const char *, branches->count + 1);
    margins[0] = margins[1] = "";
    Dialect dialect = document_verbatim_open(out);
    out_format(out, ROW, "Size", "Share", "Stack");
    for (size_t i = 0; i < branches->count; i++) {
        const Branch *branch = &branches->items[i];
        const char *text = branch->frame;
        if (branch->depth > 0) {
            const char *margin = margins[branch->depth];
            text = arena_printf(arena, "%s%s%s", margin, lines_beside(branch), text);
            margins[branch->depth + 1] = arena_printf(arena, "%s%s", margin, lines_below(branch));
        }
        const char *line = source_line(out->sources, branch->frame);
        if (line) {
            text = arena_printf(arena, "%s  %s", text, line);
        }
        ShortText share = percent_text(branch->bytes, branches->items[0].bytes);
        out_format(out, ROW, branch->continues ? "" : size_text(branch->bytes).text,
                   branch->continues ? "" : share.text, shorten(arena, text, room));
    }
    document_verbatim_close(out, dialect);
}
