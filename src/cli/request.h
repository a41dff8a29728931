/* What the user asked for, checked and with every default filled in. */
#ifndef SNAPVIZ_CLI_REQUEST_H
#define SNAPVIZ_CLI_REQUEST_H

#include "analysis/gate.h"
#include "cli/arguments.h"
#include "load/load.h"
#include "render/views.h"

/* In the order of the choices of --format. */
typedef enum {
    FORMAT_HTML,
    FORMAT_SVG,
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_FOLDED,
} Format;

typedef struct {
    Command command;
    TextVec inputs;
    const char *output; /* "-" for standard output */
    Format format;
    LoadOptions load;
    StudyOptions study;
    ViewOptions view;
    GateRules rules;      /* its baseline is not loaded yet */
    const char *baseline; /* may be NULL */
    int jobs;
    bool strict;
    bool quiet;
    bool opens;
} Request;

/* Fails with STATUS_USAGE. */
Request *request_new(Arena *arena, const Arguments *arguments);

#endif
