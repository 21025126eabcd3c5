#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cub/sort.cuh"

THRUSTLE_CUB_KEY(F16, __half, kBoth)
THRUSTLE_CUB_KEY(BF16, __nv_bfloat16, kBoth)
