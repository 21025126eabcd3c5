// `fill`, `reverse` and `unique`, and the count of runs.

#include "jobs.cuh"
#include "jobs/compact.cuh"
#include "jobs/for_each.cuh"
#include "jobs/survey.cuh"

#define IN_UNITS(...)                                               \
  JOB(ForEach<Pattern<__VA_ARGS__, 1024>, Pitched<__VA_ARGS__>, 4>) \
  JOB(ForEach<Both<Items<__VA_ARGS__>, MirroredRows<__VA_ARGS__>>,  \
              Both<MirroredRows<__VA_ARGS__>, Items<__VA_ARGS__>>, 4>)

#define UNIQUE(Key, rows)                                                                          \
  JOB(Compact<ITEMS(Key), NO_VALUES, StartsRun<BY_WORD(Key, false)>, ITEMS(Key), NOWHERE, NOWHERE, \
              rows>)

#define UNIQUE_BY_KEY(Key, Value, rows)                                                           \
  JOB(Compact<ITEMS(Key), ITEMS(Value), StartsRun<BY_WORD(Key, false)>, ITEMS(Key), ITEMS(Value), \
              NOWHERE, rows>)

#define COUNT_RUNS(Key, is_float) JOB(Survey<ITEMS(Key), StartsRun<BY_WORD(Key, is_float)>, 16>)

namespace thrustle {

std::vector<ListedJob> moving_jobs() {
  // clang-format off
  return {
      IN_UNITS(Record<u8, 1>)
      IN_UNITS(Record<u16, 1>)
      IN_UNITS(Record<u32, 1>)
      IN_UNITS(Record<u64, 1>)
      IN_UNITS(Record<u64, 2>)
      UNIQUE(u32, 40)
      UNIQUE(u64, 20)
      UNIQUE_BY_KEY(u32, u32, 20)
      UNIQUE_BY_KEY(u32, u64, 13)
      UNIQUE_BY_KEY(u64, u32, 13)
      JOB(Compact<Handles, NO_VALUES, StartsRun<ByAnyParts>, Handles, NOWHERE, NOWHERE, 20>)
      JOB(Compact<Handles, Handles, StartsRun<ByAnyParts>, Handles, Handles, NOWHERE, 10>)
      FOR_WORD_KEYS(COUNT_RUNS)
      JOB(Survey<Handles, StartsRun<ByAnyParts>, 16>)
  };
  // clang-format on
}

}  // namespace thrustle
