#include "cub/sort.cuh"

THRUSTLE_CUB_KEY(U128, __uint128_t, kNone)
THRUSTLE_CUB_KEY(I128, __int128_t, kNone)
