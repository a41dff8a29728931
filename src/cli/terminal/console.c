#include "cli/terminal/console.h"

#include "base/text.h"
#include "render/write/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef struct {
    FILE *stream;
    Style style;
    const char *label;
    const char *subject;
    const char *text;
    Arena *arena;
} Line;

bool console_wants_color(int descriptor) {
    const char *no_color = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(no_color && *no_color) &&
           !(terminal && text_equal(terminal, "dumb"));
}

size_t console_columns(int descriptor) {
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static void format_line(void *context) {
    Line *line = context;
    line->arena = arena_new(NULL);
    Out out = {.arena = line->arena, .color = console_wants_color(fileno(line->stream))};
    out_raw(&out, line->stream == stderr ? "snapviz: " : "");
    document_styled(&out, line->style, line->label);
    if (line->subject) {
        out_format(&out, "%s: ", line->subject);
    }
    out_format(&out, "%s\n", line->text);
    fwrite(out.buffer.items, 1, out.buffer.count, line->stream);
}

static void print_line(Line line) {
    Error error;
    if (!attempt(format_line, &line, &error)) {
        fputs("snapviz: error: out of memory\n", stderr);
    }
    arena_free(line.arena);
}

void console_error(const char *subject, const char *text) {
    print_line((Line){stderr, STYLE_BAD, "error: ", subject, text, NULL});
}

void console_warning(const char *subject, const char *text) {
    print_line((Line){stderr, STYLE_CAUTION, "warning: ", subject, text, NULL});
}

void console_note(const char *subject, const char *text) {
    print_line((Line){stderr, STYLE_FAINT, "note: ", subject, text, NULL});
}

void console_written(const char *path, const Statement *finding) {
    print_line((Line){stdout, STYLE_GOOD, "Wrote ", NULL, path, NULL});
    if (finding) {
        print_line((Line){stdout, STYLE_PLAIN, "", NULL, finding->text, NULL});
    }
    /* A job's log may be all that its user reads, so the way out of an OOM goes there too. */
    if (finding && finding->kind == FINDING_OOM && finding->remedy) {
        print_line((Line){stdout, STYLE_PLAIN, "", NULL, finding->remedy, NULL});
        for (size_t i = 0; i < finding->paste.count; i++) {
            print_line((Line){stdout, STYLE_PLAIN, "    ", NULL, finding->paste.items[i], NULL});
        }
    }
    fflush(stdout);
}
