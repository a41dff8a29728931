/* Reads what the recorder's key says of the program: modules, weights, optimizers and set-up. */
#ifndef SNAPVIZ_LOAD_SCHEMA_RECORDER_PROGRAM_H
#define SNAPVIZ_LOAD_SCHEMA_RECORDER_PROGRAM_H

#include "load/schema/recorder_values.h"

ProgramFacts recorder_program_read(KeyDict key);

/* The module whose number stands at a key, or 0. */
ModuleId key_module(KeyDict dict, const char *key, const ProgramFacts *facts);

#endif
