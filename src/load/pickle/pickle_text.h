/* The line-based operands of pickle protocol 0. Each function consumes one line. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_TEXT_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_TEXT_H

#include "load/pickle/pickle_machine.h"

void pickle_skip_line(Machine *machine);
/* INT and LONG; INT also spells the booleans. */
Value pickle_text_integer(Machine *machine);
Value pickle_text_float(Machine *machine);
Value pickle_text_unicode(Machine *machine);
/* Python 2's quoted strings. */
Value pickle_text_string(Machine *machine);

#endif
