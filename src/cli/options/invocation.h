/* What the user asked for, checked and with every default filled in. */
#ifndef SNAPVIZ_CLI_OPTIONS_INVOCATION_H
#define SNAPVIZ_CLI_OPTIONS_INVOCATION_H

#include "cli/options/arguments.h"
#include "cli/source/sources.h"
#include "compare/gate.h"
#include "findings/what_if.h"
#include "load/load.h"
#include "render/picture/views.h"
#include "view/closeup.h"

/* In the order of the choices of --format. */
typedef enum {
    FORMAT_HTML,
    FORMAT_SVG,
    FORMAT_PNG,
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_FOLDED,
    FORMAT_PERFETTO,
} Format;

static inline bool is_picture(Format format) {
    return format == FORMAT_SVG || format == FORMAT_PNG;
}

/* Such a result has a picture in it, and goes to a file by default. */
static inline bool is_drawn(Format format) {
    return format == FORMAT_HTML || is_picture(format);
}

typedef struct {
    int64_t max_entries;
    int64_t steps; /* 0 for no limit */
    bool python_stacks_only;
    bool then_exit;
} RecordOptions;

typedef struct {
    Command command;
    TextVec inputs;     /* for `record`, the words of the command to run */
    const char *output; /* "-" for standard output; for `record`, a folder */
    Format format;
    LoadOptions load;
    StudyOptions study;
    ViewOptions view;
    RecordOptions record;
    CloseupOptions closeup;
    Question question;
    GateRules rules;      /* its baseline is not loaded yet */
    const char *baseline; /* may be NULL */
    Sources *sources;     /* NULL without --source */
    int jobs;
    bool shows_stacks; /* in `events` */
    bool quiet;
    bool opens;
} Invocation;

/* Fails with STATUS_USAGE. */
Invocation *invocation_new(Arena *arena, const Arguments *arguments);
/* Where a picture that stands alone goes. */
Picture picture_file(const Invocation *invocation, Out *out);

#endif
