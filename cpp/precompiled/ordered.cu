// `is_sorted`, extremes, searches and merges.

#include "jobs.cuh"
#include "jobs/extreme.cuh"
#include "jobs/merge.cuh"
#include "jobs/search.cuh"
#include "jobs/survey.cuh"

#define ONE(...) __VA_ARGS__

// The arguments are in parentheses, as they have commas.
#define MERGE(Keys, Order, Values, ValueSink)                                                     \
  JOB(SplitMerge<MergeInputs<Both<ONE Keys, ONE Values>, Both<ONE Keys, ONE Values>, ONE Order>>) \
  JOB(MergeTiles<MergeInputs<Both<ONE Keys, ONE Values>, Both<ONE Keys, ONE Values>, ONE Order>,  \
                 Both<ONE Keys, ONE ValueSink>, 15>)

#define IN_ORDER(Keys, Order)                                           \
  JOB(Survey<ONE Keys, Descends<ONE Order>, 16>)                        \
  JOB(FindExtremes<ONE Keys, ONE Order, 16>)                            \
  JOB(Search<Haystack<ONE Keys, ONE Order>, ONE Keys, Handles, 8>)      \
  JOB(SearchSegments<Haystack<ONE Keys, ONE Order>, ONE Keys, Handles>) \
  MERGE(Keys, Order, (NO_VALUES), (NOWHERE))                            \
  MERGE(Keys, Order, (Handles), (Handles))

#define OF_WORDS(Word, is_float) IN_ORDER((ITEMS(Word)), (BY_WORD(Word, is_float)))

namespace thrustle {

std::vector<ListedJob> ordered_jobs() {
  // clang-format off
  return {
      FOR_WORD_KEYS(OF_WORDS)
      IN_ORDER((Handles), (ByAnyParts))
      MERGE((ITEMS(u32)), (BY_WORD(u32, false)), (ITEMS(u32)), (ITEMS(u32)))
  };
  // clang-format on
}

}  // namespace thrustle
