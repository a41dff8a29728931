#include "render/export/events_list.h"

#include "base/text.h"
#include "base/units.h"
#include "render/write/json_writer.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    int64_t event;
    int64_t time_us; /* this and the other figures may be UNKNOWN */
    const char *action;
    ShortText address; /* "" when there is none */
    int64_t size;
    int64_t stream;
    int64_t allocated;
    int64_t reserved;
    Site site;
    const Context *context;
    const TextVec *stack; /* outermost first; NULL unless stacks were asked for */
} Row;

static const char *event_action_name(const Symbols *symbols, const Event *event) {
    StringId unknown = context_of(symbols, event->context)->unknown_action;
    return unknown ? string_of(symbols, unknown) : action_name(event->action);
}

static Row make_row(const DeviceStudy *device, TotalsReader *totals, Moment moment) {
    const Recording *recording = device->recording;
    const Symbols *symbols = &recording->snapshot->symbols;
    Event event = recorded_event(recording, moment);
    Row row = {
        .event = moment,
        .time_us = event.time_us,
        .action = event_action_name(symbols, &event),
        .size = event.size,
        .allocated = totals_read(totals, moment).allocated,
        .reserved = run_reserved(device->run, moment),
        .site = site_at(device->study->attribution, event_site(device, moment)),
        .context = context_of(symbols, event.context),
    };
    row.stream = recording->snapshot->tells.allocator ? row.context->stream : UNKNOWN;
    if (event_has_address(recording, &event)) {
        snprintf(row.address.text, sizeof row.address.text, "0x%" PRIx64, event.address);
    }
    return row;
}

/* The event's own stack, so for a free it is the code that freed the block. */
static void find_stack(Arena *arena, const DeviceStudy *device, Moment moment, FramesMode frames,
                       IndexVec *path, TextVec *stack) {
    const Attribution *attribution = device->study->attribution;
    StackId id = recorded_event(device->recording, moment).stack;
    stack->count = 0;
    if (id != 0) {
        stack_path(arena, attribution, id, attribution->site_of_stack[id], frames, path);
        for (size_t i = 0; i < path->count; i++) {
            VEC_PUSH(arena, stack, label_text(attribution, path->items[i]));
        }
    }
}

static void write_json_row(JsonWriter *json, const Symbols *symbols, const Row *row) {
    json_open_inline(json, NULL, '{');
    json_put_number(json, "event", row->event);
    json_put_number(json, "time_us", row->time_us);
    json_put_text(json, "action", row->action);
    json_put_text(json, "address", row->address.text[0] ? row->address.text : NULL);
    json_put_number(json, "size", row->size);
    json_put_number(json, "stream", row->stream);
    json_put_number(json, "allocated", row->allocated);
    json_put_number(json, "reserved", row->reserved);
    json_put_site(json, row->site);
    if (row->context->metadata) {
        json_put_text(json, "user_metadata", string_of(symbols, row->context->metadata));
    }
    if (row->context->compile_context) {
        json_put_text(json, "compile_context", string_of(symbols, row->context->compile_context));
    }
    if (row->stack) {
        json_put_texts(json, "stack", row->stack);
    }
    json_close(json, '}');
}

static void write_csv_number(Out *out, int64_t number) {
    if (number != UNKNOWN) {
        out_format(out, "%" PRId64, number);
    }
    out_raw(out, ",");
}

static void write_csv_text(Out *out, const char *text, const char *separator) {
    /* A leading quote keeps a spreadsheet from running the text as a formula. */
    const char *first = text + strspn(text, " \t\r\n");
    const char *guard = *first && strchr("=+-@", *first) ? "'" : "";
    bool needs_quotes = strpbrk(text, ",\"") != NULL;
    out_raw(out, needs_quotes ? "\"" : "");
    out_format(out, "%s%s", guard, text);
    out_raw(out, needs_quotes ? "\"" : "");
    out_raw(out, separator);
}

static void write_csv_stack(Out *out, const TextVec *stack) {
    /* Spelled as a line of folded stacks. */
    Out folded = {.arena = arena_new(out->arena), .dialect = DIALECT_FOLDED};
    for (size_t i = 0; i < stack->count; i++) {
        out_format(&folded, i > 0 ? ";%s" : "%s", stack->items[i]);
    }
    out_bytes(&folded, "", 1);
    write_csv_text(out, folded.buffer.items, "\n");
    arena_free(folded.arena);
}

static void write_csv_row(Out *out, const Row *row) {
    write_csv_number(out, row->event);
    write_csv_number(out, row->time_us);
    write_csv_text(out, row->action, ",");
    write_csv_text(out, row->address.text, ",");
    write_csv_number(out, row->size);
    write_csv_number(out, row->stream);
    write_csv_number(out, row->allocated);
    write_csv_number(out, row->reserved);
    write_csv_text(out, row->site.text, row->stack ? "," : "\n");
    if (row->stack) {
        write_csv_stack(out, row->stack);
    }
}

#define TEXT_COLUMNS "%8s  %16s  %-14.40s  %-14s  %9s  %6s  %9s  %9s  "

static ShortText figure_text(int64_t number, bool is_size) {
    ShortText result = {"-"};
    if (number != UNKNOWN && is_size) {
        result = size_text(number);
    } else if (number != UNKNOWN) {
        snprintf(result.text, sizeof result.text, "%" PRId64, number);
    }
    return result;
}

static void write_text_row(Out *out, const Symbols *symbols, const Row *row) {
    char columns[512];
    snprintf(columns, sizeof columns, TEXT_COLUMNS, figure_text(row->event, false).text,
             figure_text(row->time_us, false).text, row->action,
             row->address.text[0] ? row->address.text : "-", size_text(row->size).text,
             figure_text(row->stream, false).text, size_text(row->allocated).text,
             figure_text(row->reserved, true).text);
    out_format(out, "%s%s", columns, row->site.text);
    if (row->context->metadata) {
        out_format(out, "  [%s]", string_of(symbols, row->context->metadata));
    }
    out_raw(out, "\n");
    for (size_t i = 0; row->stack && i < row->stack->count; i++) {
        out_format(out, "            %s\n", row->stack->items[i]);
    }
}

static void write_header(Out *out, JsonWriter *json, bool has_stacks) {
    if (out->dialect == DIALECT_JSON) {
        json_open(json, NULL, '[');
    } else if (out->dialect == DIALECT_CSV) {
        out_raw(out, "event,time_us,action,address,size,stream,allocated,reserved,site");
        out_raw(out, has_stacks ? ",stack\n" : "\n");
    } else {
        out_raw(out, arena_printf(out->arena, TEXT_COLUMNS "site\n", "event", "time_us", "action",
                                  "address", "size", "stream", "allocated", "reserved"));
    }
}

void events_list(Out *out, const DeviceStudy *device, const FramesMode *frames) {
    JsonWriter json = {.out = out};
    write_header(out, &json, frames != NULL);
    IndexVec path = {0};
    TextVec stack = {0};
    Moment first = device ? device->window.first + 1 : 0;
    Moment last = device ? study_last_event(device) : START;
    TotalsReader totals = {.run = device ? device->run : NULL};
    for (Moment moment = first; moment <= last; moment++) {
        const Symbols *symbols = &device->study->snapshot->symbols;
        Row row = make_row(device, &totals, moment);
        if (frames) {
            find_stack(out->arena, device, moment, *frames, &path, &stack);
            row.stack = &stack;
        }
        if (out->dialect == DIALECT_JSON) {
            write_json_row(&json, symbols, &row);
        } else if (out->dialect == DIALECT_CSV) {
            write_csv_row(out, &row);
        } else {
            write_text_row(out, symbols, &row);
        }
    }
    if (out->dialect == DIALECT_JSON) {
        json_close(&json, ']');
    }
}
