#include "cub/sort.cuh"

THRUSTLE_CUB_KEY(U8, std::uint8_t, kBoth)
THRUSTLE_CUB_KEY(I8, std::int8_t, kBoth)
