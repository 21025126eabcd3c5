// The distributions that keys are drawn from.
#pragma once

#include <cstddef>
#include <cstdint>

// Mirrors `Input` in src/gpu/input.rs, which describes each.
enum class Input : int {
  Uniform,
  Below2To20,
  AndOfThree,
  Distinct256,
  Sorted,
  Reversed,
  NearlySorted,
  SortedRuns,
  Timestamps,
  AroundZero,
  Zipf,
  OneHeavy,
  Clustered,
  Morton,
  Words,
  GraphEdges,
  Periodic,
  SortedHighBits,
  Dates,
  Cells,
  TokenIds,
  Distances,
  Sentinels,
  Normal,
  Exponential,
  UnitInterval,
  Prices,
  HalfZero,
  Delays,
};

// SplitMix64's output function.
__device__ inline uint64_t scramble(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// Strictly between 0 and 1.
__device__ inline double to_unit(uint64_t random) { return ((random >> 12) + 0.5) * 0x1p-52; }

template <class Word>
__device__ Word float_bits(double number) {
  if constexpr (sizeof(Word) == 8)
    return __double_as_longlong(number);
  else
    return __float_as_uint(static_cast<float>(number));
}

// Moves bit i of the low 21 to bit 3i.
__device__ inline uint64_t spread_by_three(uint64_t x) {
  x = (x | x << 32) & 0x001f00000000ffff;
  x = (x | x << 16) & 0x001f0000ff0000ff;
  x = (x | x << 8) & 0x100f00f00f00f00f;
  x = (x | x << 4) & 0x10c30c30c30c30c3;
  return (x | x << 2) & 0x1249249249249249;
}

// A point in one of 64 normal blobs, whose deviations are 1/32 to 1/256 of the cube's side.
__device__ inline uint64_t morton_code(uint64_t random, int axis_bits) {
  const uint64_t blob = random % 64;
  const double deviation = 1.0 / (32 << blob % 4), side = 1 << axis_bits;
  uint64_t code = 0;
  for (int axis = 0; axis < 3; ++axis) {
    random = scramble(random);
    const double centre = 0.1 + 0.8 * to_unit(scramble(blob * 3 + axis));
    const double place = (centre + deviation * normcdfinv(to_unit(random))) * side;
    code |= spread_by_three(static_cast<uint64_t>(fmin(fmax(place, 0.0), side - 1))) << axis;
  }
  return code;
}

// The word that is `rank`-th most common, with its first letter in the highest byte and zeros after
// its last. Common words are short, and letters are about as frequent as in English.
__device__ inline uint64_t word_prefix(uint64_t rank) {
  static constexpr char kLetters[] =
      "eeeeeeeettttttaaaaaoooooiiiinnnnsssshhhhrrrrdddlllccuummwfgypbvk";
  static_assert(sizeof(kLetters) == 64 + 1);
  uint64_t choices = scramble(rank), prefix = 0;
  const int letters = 2 + (64 - __clzll(rank)) / 4 + (choices >> 62);
  for (int letter = 0; letter < 8; ++letter, choices >>= 6) {
    prefix = prefix << 8 | (letter < letters ? kLetters[choices % 64] : 0);
  }
  return prefix;
}

// Particles that were sorted by their cell in a 128^3 grid, before one in ten crossed a face.
__device__ inline uint64_t cell_number(uint64_t random, size_t position, size_t len) {
  constexpr uint64_t kCells = 1 << 21;
  const uint64_t cell = position * kCells / len, face = random % 60;
  if (face >= 6) return cell;
  const uint64_t step = 1 << 7 * (face / 2);
  return (face % 2 == 0 ? cell + step : cell - step) % kCells;
}

// Whole minutes: most flights leave a little early, some very late, and one in forty never.
template <class Word>
__device__ Word delay(uint64_t random, double normal) {
  if (random % 40 == 0) return sizeof(Word) == 8 ? Word(0x7ff8000000000000) : Word(0x7fc00000);
  // Adding zero turns a negative zero into the positive one.
  return float_bits<Word>(round(random % 40 < 25 ? 3.5 * normal - 4 : exp(1.3 * normal + 2.9)) + 0);
}

template <class Word>
__device__ Word draw(Input input, size_t position, size_t len, uint64_t seed) {
  constexpr int kBits = sizeof(Word) * 8;
  const uint64_t random = scramble(scramble(seed) + position);
  const uint64_t other = scramble(random);
  const double unit = to_unit(random);
  switch (input) {
    case Input::Uniform:
      return random;
    case Input::Below2To20:
      return random % (1 << 20);
    case Input::AndOfThree:
      return random & other & scramble(other);
    case Input::Distinct256:
      return scramble(random % 256);
    case Input::Sorted:
      return position;
    case Input::Reversed:
      return len - position;
    case Input::NearlySorted:
      return random % 100 == 0 ? other % len : position;
    case Input::SortedRuns:
      return position % (len / 16 + 1) * 16 + random % 16;
    case Input::Timestamps:
      return (Word{3} << (kBits - 3)) + position * 4 + random % 4096;
    case Input::AroundZero:
      return static_cast<int64_t>(normcdfinv(unit) * 1e4);
    case Input::Zipf:
      return scramble(static_cast<uint64_t>(exp2(unit * 24)));
    case Input::OneHeavy:
      return random % 2 == 0 ? scramble(seed) : other;
    case Input::Clustered:
      return scramble(random % 100) + other % (uint64_t{1} << kBits / 2);
    case Input::Morton:
      return morton_code(random, kBits / 3);
    case Input::Words:
      return word_prefix(static_cast<uint64_t>(exp2(unit * 20))) >> (64 - kBits);
    case Input::GraphEdges:
      return random & other & 0x03ffffff03ffffff;
    case Input::Periodic:
      return scramble(scramble(seed) + position % (len < 2048 ? 1 : (len / 1024 - 1) | 1));
    case Input::SortedHighBits:
      return (position * 4096 / len << 52 | (random & other & scramble(other)) >> 12) >>
             (64 - kBits);
    case Input::Dates:
      return 8036 + random % 2526;
    case Input::Cells:
      return cell_number(random, position, len);
    case Input::TokenIds:
      return static_cast<uint64_t>(exp2(unit * 17)) - 1;
    case Input::Distances:
      return 80 + scramble(static_cast<uint64_t>(unit * unit * 214)) % 4900;
    case Input::Sentinels:
      return other % 10000 == 0 ? ~uint64_t{0} : random % (1 << 20);
    case Input::Normal:
      return float_bits<Word>(normcdfinv(unit));
    case Input::Exponential:
      return float_bits<Word>(-log(unit));
    case Input::UnitInterval:
      return float_bits<Word>(unit);
    case Input::Prices:
      return float_bits<Word>(round(exp(normcdfinv(unit) + 8)) / 100);
    case Input::HalfZero:
      return other % 2 == 0 ? 0 : float_bits<Word>(normcdfinv(unit));
    case Input::Delays:
      return delay<Word>(other, normcdfinv(unit));
  }
  __trap();
}
