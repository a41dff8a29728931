#ifndef SNAPVIZ_BASE_HUGE_PAGES_H
#define SNAPVIZ_BASE_HUGE_PAGES_H

#include <stddef.h>

/* Asks the system to back a large block with large pages, which spares most of the page faults of
 * filling it. Does nothing for a small block, or where the system has no such hint. */
void prefer_huge_pages(void *block, size_t size);

#endif
