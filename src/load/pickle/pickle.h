/* Reads Python pickles as data. Nothing is imported or called: an object that is given items
 * becomes a plain dict or list, and any other VALUE_OPAQUE. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_H

#include "load/schema/store.h"

/* Reads one pickle, up to its STOP. `plain` turns the fast path off. */
Value pickle_read(Store *store, Reader *reader, bool plain);

#endif
