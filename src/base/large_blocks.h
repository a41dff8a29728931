#ifndef SNAPVIZ_BASE_LARGE_BLOCKS_H
#define SNAPVIZ_BASE_LARGE_BLOCKS_H

#include <stddef.h>

/* Asks the system to back a large block with large pages, which spares most of the page faults of
 * filling it. Does nothing for a small block, or where the system has no such hint. */
void prefer_huge_pages(void *block, size_t size);
/* Otherwise glibc keeps blocks of up to 32 MiB for the thread that freed them, and the threads'
 * peaks add up. It holds for the whole process, so the library does not ask for it. */
void unmap_large_blocks_when_freed(void);

#endif
