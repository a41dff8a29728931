#ifdef __linux__
#define _DEFAULT_SOURCE /* NOLINT: the documented way to ask for madvise() */
#endif

#include "base/large_blocks.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { SMALLEST_LARGE_BLOCK = 4 << 20 };

void prefer_huge_pages(void *block, size_t size) {
#ifdef MADV_HUGEPAGE
    if (size >= SMALLEST_LARGE_BLOCK) {
        /* Cover malloc's whole mapping: advising only a part splits it, and then realloc can no
         * longer move it without copying. */
        size_t before = (uintptr_t)block % (uintptr_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - before, before + size, MADV_HUGEPAGE);
    }
#else
    (void)block;
    (void)size;
#endif
}

void unmap_large_blocks_when_freed(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, SMALLEST_LARGE_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * SMALLEST_LARGE_BLOCK);
#endif
}
