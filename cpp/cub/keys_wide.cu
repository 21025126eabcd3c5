#include "cub/sort.cuh"

THRUSTLE_CUB_KEY(U64, std::uint64_t, kAscending)
THRUSTLE_CUB_KEY(I64, std::int64_t, kNone)
THRUSTLE_CUB_KEY(F64, double, kNone)
THRUSTLE_CUB_KEY(U128, __uint128_t, kNone)
THRUSTLE_CUB_KEY(I128, __int128_t, kNone)
