#include "render/text/gate_text.h"

#include "base/units.h"
#include "render/text/compare_phrases.h"
#include "render/text/gate_words.h"
#include "render/text/prose.h"
#include "render/write/document.h"
#include "render/write/site_text.h"
#include "render/write/table.h"

/* Thousands of ranks must still fit a comment on a pull request. */
enum { MOST_LISTED = 20, MOST_ROWS = 60 };

static bool is_same_subject(const RuleResult *left, const RuleResult *right) {
    return left->subject.input == right->subject.input &&
           left->subject.device == right->subject.device;
}

static void list_blamed_lines(Out *out, const char *margin, const RuleResult *result) {
    Statement blame = {0};
    statement_name_sites(out->arena, &blame, &result->sites);
    list_site_lines(out, margin, &blame.sites);
}

static void write_terminal(Out *out, const Gate *gate) {
    static const char *const labels[] = {"  passed      ", "  FAILED      ", "  not checked "};
    static const Style styles[] = {STYLE_GOOD, STYLE_BAD, STYLE_CAUTION};
    Arena *arena = out->arena;
    for (size_t i = 0; i < gate->results.count; i++) {
        const RuleResult *result = &gate->results.items[i];
        if (i == 0 || !is_same_subject(result, result - 1)) {
            document_heading(out, result_subject(arena, result));
        }
        document_line(out, styles[result->outcome], labels[result->outcome],
                      arena_printf(arena, "--%s: %s", rule_name(result->rule),
                                   result_text(arena, gate, result)));
        const char *blame = result_blame(arena, result);
        if (blame) {
            document_line(out, STYLE_PLAIN, "              ", blame);
            list_blamed_lines(out, "                ", result);
        }
    }
    document_line(out, STYLE_PLAIN, "", gate_tally(arena, gate));
}

static void write_remainder(Out *out, size_t count) {
    if (count > MOST_LISTED) {
        out_format(out, "- %zu more, which the text and JSON formats list\n", count - MOST_LISTED);
    }
    out_raw(out, count > 0 ? "\n" : "");
}

static void list_unreadable(Out *out, const TextVec *unreadable) {
    for (size_t i = 0; i < min_size(unreadable->count, MOST_LISTED); i++) {
        out_format(out, "- %s\n", unreadable->items[i]);
    }
    write_remainder(out, unreadable->count);
}

static void list_outcome(Out *out, const Gate *gate, Outcome outcome, const char *heading) {
    Arena *arena = out->arena;
    size_t listed = 0;
    for (size_t i = 0; i < gate->results.count && listed < MOST_LISTED; i++) {
        const RuleResult *result = &gate->results.items[i];
        if (result->outcome != outcome) {
            continue;
        }
        if (listed++ == 0) {
            document_heading(out, heading);
        }
        out_format(out, "- `--%s` on %s\n  - %s\n", rule_name(result->rule),
                   result_subject(arena, result), result_text(arena, gate, result));
        const char *blame = result_blame(arena, result);
        if (blame) {
            out_format(out, "  - %s\n", blame);
            list_blamed_lines(out, "    ", result);
        }
    }
    write_remainder(out, gate->counts[outcome]);
}

static void add_figure(Table *table, Rule rule, int64_t figure) {
    if (rule == RULE_NO_OOM || rule == RULE_NO_LEAK) {
        table_count(table, figure);
    } else if (rule == RULE_MAX_GROWTH) {
        table_difference(table, figure);
    } else {
        table_bytes(table, figure);
    }
}

static void passed_table(Out *out, const Gate *gate) {
    static const char *const titles[] = {"Passed", ">Measured", ">Limit", "On"};
    Table table = TABLE(out, titles);
    size_t rows = 0;
    for (size_t i = 0; i < gate->results.count && rows < MOST_ROWS; i++) {
        const RuleResult *result = &gate->results.items[i];
        if (result->outcome == OUTCOME_PASSED) {
            table_text(&table, arena_printf(out->arena, "--%s", rule_name(result->rule)));
            add_figure(&table, result->rule, result->measured);
            add_figure(&table, result->rule, result->limit);
            table_text(&table, result_subject(out->arena, result));
            rows++;
        }
    }
    table_write(&table);
    if (gate->counts[OUTCOME_PASSED] > rows) {
        document_note(
            out, arena_printf(out->arena, "%zu more passed.", gate->counts[OUTCOME_PASSED] - rows));
    }
}

/* A rule that passed gets only a row of figures, which would not show these. */
static void list_excuses(Out *out, const Gate *gate) {
    size_t count = 0;
    for (size_t i = 0; i < gate->results.count; i++) {
        const RuleResult *result = &gate->results.items[i];
        const char *excuse = result_excuse(out->arena, result);
        if (excuse && result->outcome == OUTCOME_PASSED && count++ < MOST_LISTED) {
            out_format(out, "- In %s, %s.\n", result->subject.input->path, excuse);
        }
    }
    write_remainder(out, count);
}

static void write_warnings(Out *out, const Fleet *fleet) {
    size_t count = 0;
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const InputSummary *input = &fleet->inputs.items[i];
        for (size_t j = 0; j < input->warnings.count; j++) {
            if (count++ < MOST_LISTED) {
                out_format(out, "- **Warning:** %s: %s.\n", input->path, input->warnings.items[j]);
            }
        }
    }
    write_remainder(out, count);
}

static void write_markdown(Out *out, const Gate *gate) {
    const size_t *counts = gate->counts;
    const char *verdict = gate->passed ? "passed" : "failed";
    if (gate->passed && counts[OUTCOME_NOT_CHECKED] > 0) {
        verdict = counts[OUTCOME_PASSED] > 0 ? "passed in part" : "nothing could be checked";
    }
    document_title(out, arena_printf(out->arena, "GPU memory check: %s", verdict));
    out_format(out, "**%s**\n\n", gate_tally(out->arena, gate));
    list_unreadable(out, &gate->unreadable);
    write_warnings(out, gate->fleet);
    list_excuses(out, gate);
    list_outcome(out, gate, OUTCOME_FAILED, "Failed");
    list_outcome(out, gate, OUTCOME_NOT_CHECKED, "Not checked");
    bool is_folded = counts[OUTCOME_PASSED] > 0 && (counts[OUTCOME_PASSED] < gate->results.count ||
                                                    gate->results.count > MOST_LISTED);
    if (is_folded) {
        document_fold_open(out, "What passed");
    }
    passed_table(out, gate);
    if (is_folded) {
        document_fold_close(out);
    }
}

void gate_text(Out *out, const Gate *gate) {
    if (out->dialect == DIALECT_MARKDOWN) {
        write_markdown(out, gate);
    } else {
        write_terminal(out, gate);
    }
}
