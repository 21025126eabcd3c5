#include "radix/two_pass/launch.cuh"

thrustle::TwoPassEntry thrustle::two_pass_entry_64() { return two_pass_entry<std::uint64_t>(); }
