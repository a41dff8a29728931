/* What the user asked for, checked and with every default filled in. */
#ifndef SNAPVIZ_CLI_INVOCATION_H
#define SNAPVIZ_CLI_INVOCATION_H

#include "cli/arguments.h"
#include "compare/gate.h"
#include "load/load.h"
#include "render/picture/views.h"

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
} Invocation;

/* Fails with STATUS_USAGE. */
Invocation *invocation_new(Arena *arena, const Arguments *arguments);

#endif
