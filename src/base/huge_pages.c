#ifdef __linux__
#define _DEFAULT_SOURCE /* NOLINT: the documented way to ask for madvise() */
#endif

#include "base/huge_pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALLEST_WORTHWHILE_BLOCK = 4 << 20 };

void prefer_huge_pages(void *block, size_t size) {
#ifdef MADV_HUGEPAGE
    if (size >= SMALLEST_WORTHWHILE_BLOCK) {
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
