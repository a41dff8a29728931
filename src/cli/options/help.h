#ifndef SNAPVIZ_CLI_OPTIONS_HELP_H
#define SNAPVIZ_CLI_OPTIONS_HELP_H

#include "cli/options/reference.h"

#include <stdio.h>

/* COMMAND_COUNT gives the overview. */
void help_print(FILE *stream, Command command);

#endif
