#include "render/text/summary_text.h"

#include "render/text/device_text.h"
#include "render/text/rank_words.h"
#include "render/text/summary_tables.h"
#include "render/write/document.h"

#include <string.h>

enum { SCREEN_LINES = 50 };

static const size_t roomiest[PART_COUNT] = {
    [PART_FINDINGS] = SIZE_MAX,
    [PART_FIRST_EVIDENCE] = SIZE_MAX,
    [PART_LATER_EVIDENCE] = SIZE_MAX,
    [PART_CHART_ROWS] = 5,
    [PART_CATEGORIES] = 5,
    [PART_MODULES] = 8,
    [PART_SITES] = 6,
    [PART_HINTS] = 1,
    [PART_SAVINGS] = SIZE_MAX,
    [PART_SAVINGS_TO_TYPE] = SIZE_MAX,
};

/* What gives way until a device fits a screen, in the order in which it is least missed. */
static const struct {
    Part part;
    size_t limit;
} cuts[] = {
    {PART_SITES, 5},           {PART_CATEGORIES, 0},      {PART_HINTS, 0},
    {PART_CHART_ROWS, 4},      {PART_SITES, 4},           {PART_MODULES, 6},
    {PART_LATER_EVIDENCE, 1},  {PART_SAVINGS, 4},         {PART_SITES, 3},
    {PART_CHART_ROWS, 3},      {PART_MODULES, 5},         {PART_SAVINGS, 3},
    {PART_SAVINGS_TO_TYPE, 2}, {PART_LATER_EVIDENCE, 0},  {PART_MODULES, 4},
    {PART_FIRST_EVIDENCE, 3},  {PART_SAVINGS_TO_TYPE, 1}, {PART_FINDINGS, 3},
    {PART_SITES, 2},           {PART_SAVINGS_TO_TYPE, 0}, {PART_SAVINGS, 2},
    {PART_FINDINGS, 2},        {PART_FIRST_EVIDENCE, 1},  {PART_FINDINGS, 1},
};

/* As it would be written to a file, so that every terminal and Markdown get the same content. */
static size_t count_lines(DeviceText text) {
    Out trial = {arena_new(text.out->arena), DIALECT_TERMINAL, .sources = text.out->sources};
    text.out = &trial;
    device_text_write(&text);
    size_t lines = 0;
    for (size_t i = 0; i < trial.buffer.count; i++) {
        lines += trial.buffer.items[i] == '\n';
    }
    arena_free(trial.arena);
    return lines;
}

/* A table or a tree that the user asked for may be of any length, and takes nothing else's room. */
static void write_device(Out *out, const Member *member, const CloseupOptions *options) {
    DeviceText text = {out, member, &NO_CLOSEUP};
    memcpy(text.limits, roomiest, sizeof roomiest);
    for (size_t i = 0; i < COUNT_OF(cuts) && count_lines(text) > SCREEN_LINES; i++) {
        text.limits[cuts[i].part] = cuts[i].limit;
    }
    text.options = options;
    device_text_write(&text);
}

const Member *summary_subject(const Fleet *fleet, const CloseupOptions *options) {
    const Member *subject = NULL;
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if ((member->device->has_closeup || !options->is_wanted) &&
            (!subject || device_urgency_order(member->device, subject->device) < 0)) {
            subject = member;
        }
    }
    return subject;
}

void summary_text(Out *out, const Fleet *fleet, const CloseupOptions *options) {
    const Member *subject = summary_subject(fleet, options);
    if (fleet->has_peers) {
        Statement finding = rank_statement(out->arena, fleet);
        document_statement(out, &finding);
    }
    if (fleet->members.count > 1) {
        fleet_table(out, fleet, SIZE_MAX);
    }
    if (subject) {
        write_device(out, subject, options);
    }
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const InputSummary *input = &fleet->inputs.items[i];
        if (input->devices.count == 0) {
            document_note(out,
                          arena_printf(out->arena, "Nothing was recorded in %s.", input->path));
        }
        /* In a terminal, warnings have already gone to standard error. */
        bool is_shown = out->dialect == DIALECT_MARKDOWN && (!subject || subject->input == input);
        for (size_t warning = 0; is_shown && warning < input->warnings.count; warning++) {
            document_warning(out, input->warnings.items[warning]);
        }
    }
}
