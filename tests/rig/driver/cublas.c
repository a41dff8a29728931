/* PyTorch allocates the workspaces of cuBLAS itself, so they are in the recordings. */
#include "driver.h"

GIVES(cublasCreate_v2, void *, malloc(1));
GIVES(cublasLtCreate, void *, malloc(1));
HANDLE(cublasLtMatmulDescCreate);
HANDLE(cublasLtMatrixLayoutCreate);
HANDLE(cublasLtMatmulPreferenceCreate);

int cublasGetMathMode(void *handle, int *mode) {
    *mode = 0;
    return 0;
}

int cublasGetPointerMode_v2(void *handle, int *mode) {
    *mode = 0;
    return 0;
}

int cublasLtMatmulAlgoGetHeuristic(void *handle, void *op, void *a, void *b, void *c, void *d,
                                   void *preference, int wanted, void *results, int *count) {
    *count = 1;
    return 0;
}

NOTHING(cublasDestroy_v2);
NOTHING(cublasSetStream_v2);
NOTHING(cublasSetWorkspace_v2);
NOTHING(cublasSetMathMode);
NOTHING(cublasSetPointerMode_v2);
NOTHING(cublasGemmEx);
NOTHING(cublasSgemmEx);
NOTHING(cublasGemmStridedBatchedEx);
NOTHING(cublasSgemm_v2);
NOTHING(cublasDgemm_v2);
NOTHING(cublasSgemmStridedBatched);
NOTHING(cublasDgemmStridedBatched);
NOTHING(cublasSgemv_v2);
NOTHING(cublasDgemv_v2);
NOTHING(cublasSdot_v2);
NOTHING(cublasDdot_v2);
NOTHING(cublasDotEx);
NOTHING(cublasLtMatmul);
NOTHING(cublasLtMatmulDescDestroy);
NOTHING(cublasLtMatmulDescSetAttribute);
NOTHING(cublasLtMatrixLayoutDestroy);
NOTHING(cublasLtMatrixLayoutSetAttribute);
NOTHING(cublasLtMatmulPreferenceDestroy);
NOTHING(cublasLtMatmulPreferenceSetAttribute);
NOTHING(cublasSetSmCountTarget);
