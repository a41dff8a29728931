/* Of all archives only torch.save's is read. The others are refused by name, with the command that
 * unpacks them, and as REFUSAL_DAMAGED if the names of their members suggest recordings. */
#ifndef SNAPVIZ_LOAD_ARCHIVES_H
#define SNAPVIZ_LOAD_ARCHIVES_H

#include "load/bytes/reader.h"

#define ZIP_SIGNATURE "PK\x03\x04"
#define ZIP_END "PK\x05\x06"

/* Refuses a tar archive, or a compression that is not gzip. Returns if it is neither. */
void refuse_other_packing(Reader *reader);

/* Advances to the data of a torch.save archive's pickle, and returns whether that is deflated.
 * `folder` receives the one that all members are in. */
bool zip_find_pickle(Arena *arena, Reader *reader, const char **folder);
/* The reader is at a signature after that pickle. Refuses a member that torch.save would not write.
 */
void zip_check_member(Reader *reader, const char *folder);
/* The reader is at a ZIP_END. Advances past it, and returns whether the archive really ends there.
 */
bool zip_pass_end(Reader *reader);

#endif
