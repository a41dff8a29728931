/* Tells the kinds of JSON file apart by their content, and reads whichever it is. */
#ifndef SNAPVIZ_LOAD_JSON_JSON_DOCUMENT_H
#define SNAPVIZ_LOAD_JSON_JSON_DOCUMENT_H

#include "load/load.h"
#include "load/schema/store.h"

Loaded json_document_read(Store *store, Reader *reader, bool plain);

#endif
