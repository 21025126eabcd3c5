#include "cub/sort.cuh"

THRUSTLE_CUB_KEY(U16, std::uint16_t, kBoth)
THRUSTLE_CUB_KEY(I16, std::int16_t, kBoth)
