/* Kernels, which do nothing, and the lookup of driver calls by name. */
#include "driver.h"

#include <dlfcn.h>

void *__cudaRegisterFatBinary(void) {
    return dummy;
}

NOTHING(__cudaRegisterFatBinaryEnd);
NOTHING(__cudaUnregisterFatBinary);
NOTHING(__cudaRegisterFunction);
NOTHING(__cudaRegisterVar);
NOTHING(__cudaPushCallConfiguration);
NOTHING(__cudaPopCallConfiguration);
HANDLE(__cudaGetKernel);
NOTHING(__cudaLaunchKernel);
NOTHING(cudaLaunchKernel);
NOTHING(cudaLaunchKernelExC);
NOTHING(cudaLaunchCooperativeKernel);
NOTHING(cudaFuncSetAttribute);
NOTHING(cuLaunchKernel);
NOTHING(cuFuncSetAttribute);
HANDLE(cuModuleLoadData);
HANDLE(cuModuleGetFunction);
GIVES(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int, 4);
GIVES(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int, 4);
GIVES(cudaFuncGetAttributes, struct cudaFuncAttributes,
      ((struct cudaFuncAttributes){
          .maxThreadsPerBlock = 1024, .numRegs = 32, .ptxVersion = 80, .binaryVersion = 80}));

/* What Triton and Inductor's launchers need. Function attribute 0 is the largest block. */
HANDLE(cuModuleLoad);
NOTHING(cuModuleUnload);
NOTHING(cuLaunchKernelEx);
NOTHING(cuFuncSetCacheConfig);
NOTHING(cuLogsRegisterCallback);
NOTHING(cuLogsUnregisterCallback);
NOTHING(cuCtxGetLimit);
NOTHING(cuCtxSetLimit);
NOTHING(cuPointerGetAttributes);

int cuFuncGetAttribute(int *out, int attribute) {
    *out = attribute == 0 ? 1024 : 0;
    return 0;
}

int cuPointerGetAttribute(void **out, int attribute, void *p) {
    *out = p;
    return 0;
}

/* A driver call that is not written here stops the program, if it is ever made. */
static int missing(void) {
    fputs("stand-in driver: a driver call that the stand-in lacks\n", stderr);
    abort();
}

int cudaGetDriverEntryPoint(const char *name, void **out, unsigned long long flags, int *status) {
    void *found = dlsym(RTLD_DEFAULT, name);
    *out = found ? found : (void *)missing;
    if (status) {
        *status = 0;
    }
    return 0;
}

int cudaGetDriverEntryPointByVersion(const char *name, void **out, unsigned version,
                                     unsigned long long flags, int *status) {
    return cudaGetDriverEntryPoint(name, out, flags, status);
}
