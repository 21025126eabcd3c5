#include "radix/two_pass/launch.cuh"

thrustle::TwoPassEntry thrustle::two_pass_entry_32() { return two_pass_entry<std::uint32_t>(); }
