/* Tells the kinds of JSON document apart by their content, and reads whichever it is. */
#ifndef SNAPVIZ_LOAD_JSON_JSON_DOCUMENT_H
#define SNAPVIZ_LOAD_JSON_JSON_DOCUMENT_H

#include "load/harvest.h"

/* Reads documents up to the end of the stream, as JSON Lines has them. */
void json_read_documents(Harvest *harvest, bool plain);

#endif
