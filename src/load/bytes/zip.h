#ifndef SNAPVIZ_LOAD_BYTES_ZIP_H
#define SNAPVIZ_LOAD_BYTES_ZIP_H

#include "load/bytes/reader.h"

/* Advances to the data of a torch.save archive's pickle. Returns whether that is deflated. */
bool zip_find_pickle(Reader *reader);

#endif
