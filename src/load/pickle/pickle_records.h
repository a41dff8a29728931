/* The pickle reader's fast path.
 *
 * A record is a flat dict, filled in one batch. Such a dict is read here in one go, without the
 * machine's stack, marks and open containers, and a trace entry leaves a pattern for the next. At
 * anything unexpected this gives up, having changed nothing, and the machine reads the same bytes
 * its own way. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_RECORDS_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_RECORDS_H

#include "load/pickle/pickle_machine.h"

/* The reader is at an EMPTY_DICT. On success a record or a run of entries is on the stack. */
bool pickle_take_records(Machine *machine);

#endif
