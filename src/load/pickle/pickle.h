/* Reads Python pickles as data. Nothing is imported or called: an object of any class becomes
 * VALUE_OPAQUE. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_H

#include "load/schema/store.h"

/* Reads one pickle, up to its STOP. `plain` turns the fast path off. */
Value pickle_read(Store *store, Reader *reader, bool plain);

#endif
