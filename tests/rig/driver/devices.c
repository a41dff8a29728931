/* Errors, devices and their properties. */
#include "driver.h"

int has_context[MAX_DEVICES];
__thread int device;
static __thread int last_error;
char dummy[256];

int fail(int error) {
    return last_error = error;
}

static int device_count(void) {
    return (int)setting("FAKE_CUDA_DEVICES", 1);
}

int cudaPeekAtLastError(void) {
    return last_error;
}

int cudaGetLastError(void) {
    int error = last_error;
    last_error = 0;
    return error;
}

const char *cudaGetErrorString(int error) {
    return error == 2 ? "out of memory" : "stand-in error";
}

int cuGetErrorString(int error, const char **text) {
    *text = cudaGetErrorString(error);
    return 0;
}

GIVES(cudaGetDeviceCount, int, device_count());
GIVES(cuDeviceGetCount, int, device_count());
GIVES(cudaGetDevice, int, device);
GIVES(cuCtxGetDevice, int, device);
GIVES(cudaDriverGetVersion, int, VERSION);
GIVES(cudaRuntimeGetVersion, int, VERSION);
GIVES(cuDriverGetVersion, int, VERSION);
GIVES(cudaDeviceCanAccessPeer, int, 1);
HANDLE(cuCtxGetCurrent);
HANDLE(cuDevicePrimaryCtxRetain);
NOTHING(cuInit);
NOTHING(cuCtxSetCurrent);
NOTHING(cudaDeviceEnablePeerAccess);

int cuDeviceGet(int *out, int index) {
    *out = index;
    return 0;
}

int cudaSetDevice(int index) {
    if (index < 0 || index >= device_count()) {
        return fail(cudaErrorInvalidDevice);
    }
    has_context[device = index] = 1;
    return 0;
}

int cuDevicePrimaryCtxGetState(int index, unsigned *flags, int *active) {
    *flags = 0, *active = has_context[index];
    return 0;
}

/* An A100's figures. */
int cudaGetDeviceProperties_v2(struct cudaDeviceProp *p, int index) {
    *p = (struct cudaDeviceProp){.name = "Stand-in sm_80",
                                 .major = 8,
                                 .minor = 0,
                                 .totalGlobalMem = capacity(),
                                 .multiProcessorCount = 108,
                                 .warpSize = 32,
                                 .maxThreadsPerBlock = 1024,
                                 .maxThreadsPerMultiProcessor = 2048,
                                 .maxBlocksPerMultiProcessor = 32,
                                 .maxThreadsDim = {1024, 1024, 64},
                                 .maxGridSize = {INT32_MAX, 65535, 65535},
                                 .sharedMemPerBlock = 49152,
                                 .sharedMemPerBlockOptin = 166912,
                                 .sharedMemPerMultiprocessor = 167936,
                                 .regsPerBlock = 65536,
                                 .regsPerMultiprocessor = 65536,
                                 .totalConstMem = 65536,
                                 .l2CacheSize = 40 * MIB,
                                 .textureAlignment = 512,
                                 .unifiedAddressing = 1,
                                 .pciBusID = index + 1};
    return 0;
}

/* The name since CUDA 13. */
int cudaGetDeviceProperties(struct cudaDeviceProp *p, int index) {
    return cudaGetDeviceProperties_v2(p, index);
}

int cudaDeviceGetAttribute(int *out, int attribute, int index) {
    struct cudaDeviceProp p;
    cudaGetDeviceProperties_v2(&p, index);
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
        *out = p.maxThreadsPerBlock;
        break;
    case cudaDevAttrMaxGridDimX:
        *out = p.maxGridSize[0];
        break;
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ:
        *out = p.maxGridSize[1];
        break;
    case cudaDevAttrMaxSharedMemoryPerBlock:
        *out = p.sharedMemPerBlock;
        break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        *out = p.sharedMemPerBlockOptin;
        break;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
        *out = p.sharedMemPerMultiprocessor;
        break;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
        *out = p.maxThreadsPerMultiProcessor;
        break;
    case cudaDevAttrMultiProcessorCount:
        *out = p.multiProcessorCount;
        break;
    case cudaDevAttrWarpSize:
        *out = p.warpSize;
        break;
    case cudaDevAttrComputeCapabilityMajor:
        *out = p.major;
        break;
    default:
        *out = 0;
    }
    return 0;
}

int cuDeviceGetAttribute(int *out, int attribute, int index) {
    return cudaDeviceGetAttribute(out, attribute, index);
}

/* NVML, which PyTorch asks for a device count and, on running out of memory, for other processes.
 */

NOTHING(nvmlInit);
NOTHING(nvmlInit_v2);
NOTHING(nvmlShutdown);
GIVES(nvmlDeviceGetCount_v2, int, device_count());
GIVES(nvmlSystemGetCudaDriverVersion_v2, int, VERSION);

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus, void **out) {
    *out = dummy;
    return 0;
}

int nvmlDeviceGetComputeRunningProcesses(void *handle, unsigned *count) {
    *count = 0;
    return 0;
}

int nvmlDeviceGetNvLinkRemoteDeviceType(void) {
    return 3;
} /* not supported */

int nvmlDeviceGetNvLinkRemotePciInfo_v2(void) {
    return 3;
}

NOTHING(nvmlDeviceGetGpuFabricInfoV);
