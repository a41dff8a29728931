/* Device memory is a sorted list of ranges in one inaccessible mapping, and a count of bytes in
 * use. */
#include "driver.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE (2 * MIB)
#define SPACE ((size_t)8 << 40)
#define MAX_RANGES 65536

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct range {
    uintptr_t start;
    size_t size;
    int device;
} ranges[MAX_RANGES];

static int range_count;
static uintptr_t space;
static size_t used[MAX_DEVICES];

static size_t free_bytes(int index) {
    return capacity() - setting("FAKE_CUDA_TAKEN_MIB", 0) * MIB - used[index];
}

static int on_device(const void *p) {
    return space && (uintptr_t)p - space < SPACE;
}

static int charge(int index, size_t size) {
    pthread_mutex_lock(&lock);
    int fits = size <= free_bytes(index);
    if (fits) {
        used[index] += size;
    }
    has_context[index] = 1;
    pthread_mutex_unlock(&lock);
    return fits;
}

static void refund(int index, size_t size) {
    pthread_mutex_lock(&lock);
    used[index] -= size;
    pthread_mutex_unlock(&lock);
}

/* Takes the top of the highest gap that fits, as mmap does. */
static uintptr_t take_range(size_t size) {
    int ascending = (int)setting("FAKE_CUDA_ASCENDING", 0);
    pthread_mutex_lock(&lock);
    if (!space) {
        void *p =
            mmap(NULL, SPACE + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (p == MAP_FAILED) {
            perror("stand-in driver: mmap"), abort();
        }
        space = ((uintptr_t)p + PAGE - 1) / PAGE * PAGE;
    }
    for (int n = 0; n <= range_count && range_count < MAX_RANGES; n++) {
        int i = ascending ? n : range_count - n;
        uintptr_t low = i ? ranges[i - 1].start + ranges[i - 1].size : space;
        uintptr_t high = i < range_count ? ranges[i].start : space + SPACE;
        if (high - low < size) {
            continue;
        }
        uintptr_t start = ascending ? low : high - size;
        memmove(ranges + i + 1, ranges + i, (range_count++ - i) * sizeof *ranges);
        ranges[i] = (struct range){start, size, device};
        pthread_mutex_unlock(&lock);
        return start;
    }
    fputs("stand-in driver: out of address space\n", stderr), abort();
}

static struct range find_range(uintptr_t address, int remove) {
    struct range found = {0};
    pthread_mutex_lock(&lock);
    for (int i = 0; i < range_count && !found.size; i++) {
        if (address - ranges[i].start >= ranges[i].size) {
            continue;
        }
        found = ranges[i];
        if (remove) {
            memmove(ranges + i, ranges + i + 1, (--range_count - i) * sizeof *ranges);
        }
    }
    pthread_mutex_unlock(&lock);
    return found;
}

int cudaMemGetInfo(size_t *available, size_t *total) {
    *available = free_bytes(device), *total = capacity();
    return 0;
}

int cudaMalloc(void **out, size_t size) {
    size = (size + PAGE - 1) / PAGE * PAGE;
    if (!charge(device, size)) {
        return fail(cudaErrorMemoryAllocation);
    }
    *out = size ? (void *)take_range(size) : NULL;
    return 0;
}

int cudaFree(void *p) {
    struct range range = find_range((uintptr_t)p, 1);
    if (p && range.start != (uintptr_t)p) {
        return fail(cudaErrorInvalidValue);
    }
    refund(range.device, range.size);
    return cudaDeviceSynchronize();
}

/* Virtual memory, for expandable_segments. `properties` is the start of a CUmemAllocationProp. */
struct properties {
    int type, handle_types, location_type, device;
};

int cuMemCreate(struct range **out, size_t size, const struct properties *properties) {
    if (!charge(properties->device, size)) {
        return 2;
    }
    *out = malloc(sizeof **out);
    **out = (struct range){0, size, properties->device};
    return 0;
}

int cuMemRelease(struct range *handle) {
    refund(handle->device, handle->size);
    free(handle);
    return 0;
}

int cuMemAddressReserve(uintptr_t *out, size_t size) {
    *out = take_range((size + PAGE - 1) / PAGE * PAGE);
    return 0;
}

int cuMemAddressFree(uintptr_t start) {
    find_range(start, 1);
    return 0;
}

GIVES(cuMemGetAllocationGranularity, size_t, PAGE);
NOTHING(cuMemMap);
NOTHING(cuMemUnmap);
NOTHING(cuMemSetAccess);
NOTHING(cuMemExportToShareableHandle);
NOTHING(cuMemImportFromShareableHandle);

/* Pinned host memory is real. */

static struct pinned {
    struct pinned *next;
    char *start;
    size_t size;
} * pinned;

int cudaHostRegister(void *p, size_t size) {
    struct pinned *entry = malloc(sizeof *entry);
    pthread_mutex_lock(&lock);
    *entry = (struct pinned){pinned, p, size};
    pinned = entry;
    pthread_mutex_unlock(&lock);
    return 0;
}

int cudaHostUnregister(void *p) {
    pthread_mutex_lock(&lock);
    struct pinned **link = &pinned;
    while (*link && (*link)->start != p) {
        link = &(*link)->next;
    }
    struct pinned *entry = *link;
    if (entry) {
        *link = entry->next;
    }
    pthread_mutex_unlock(&lock);
    free(entry);
    return 0;
}

int cudaHostAlloc(void **out, size_t size) {
    return posix_memalign(out, 4096, size) ? fail(2) : cudaHostRegister(*out, size);
}

/* The paged optimizers of bitsandbytes keep their state here, outside PyTorch's allocator. */
int cudaMallocManaged(void **out, size_t size) {
    return cudaHostAlloc(out, size);
}

NOTHING(cudaMemPrefetchAsync);

int cudaFreeHost(void *p) {
    cudaHostUnregister(p);
    free(p);
    return 0;
}

int cudaPointerGetAttributes(struct cudaPointerAttributes *out, void *p) {
    *out = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered};
    if (on_device(p)) {
        *out = (struct cudaPointerAttributes){cudaMemoryTypeDevice,
                                              find_range((uintptr_t)p, 0).device, p, NULL};
    }
    pthread_mutex_lock(&lock);
    for (struct pinned *entry = pinned; entry; entry = entry->next) {
        if ((uintptr_t)p - (uintptr_t)entry->start < entry->size) {
            *out = (struct cudaPointerAttributes){cudaMemoryTypeHost, device, p, p};
        }
    }
    pthread_mutex_unlock(&lock);
    return 0;
}

int cudaMemcpyAsync(void *to, const void *from, size_t size) {
    static __thread struct {
        const void *at;
        size_t size;
        char bytes[16384];
    } upload;

    if (!on_device(to) && !on_device(from)) {
        memmove(to, from, size);
    } else if (!on_device(to)) {
        from == upload.at &&size == upload.size ? memcpy(to, upload.bytes, size)
                                                : memset(to, 0, size);
    } else if (!on_device(from) && size <= sizeof upload.bytes && setting("FAKE_CUDA_ECHO", 0)) {
        upload.at = to, upload.size = size;
        memcpy(upload.bytes, from, size);
    }
    return 0;
}

int cudaMemcpy(void *to, const void *from, size_t size) {
    return cudaMemcpyAsync(to, from, size);
}

NOTHING(cudaMemcpyPeerAsync);
NOTHING(cudaMemcpy2DAsync);
NOTHING(cudaMemset);
NOTHING(cudaMemsetAsync);
NOTHING(cuMemsetD32Async);
