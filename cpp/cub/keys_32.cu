#include "cub/sort.cuh"

THRUSTLE_CUB_KEY(U32, std::uint32_t, kBoth)
THRUSTLE_CUB_KEY(I32, std::int32_t, kNone)
THRUSTLE_CUB_KEY(F32, float, kAscending)
