// The folds of 4- and 8-byte numbers that CUB does not serve.

#include "jobs.cuh"
#include "jobs/folds/reduce.cuh"
#include "jobs/folds/reduce_runs.cuh"
#include "jobs/folds/reduce_segments.cuh"
#include "jobs/folds/scan.cuh"

#define ANY_RUNS RunsOfKeys<Handles, ByAnyParts>

#define IN_PARTS(Word, Operator, entry_words, rows)                                         \
  JOB(Scan<ANY_RUNS, ITEMS(Word), Operator, ITEMS(Word), LookBack<entry_words>, rows>)      \
  JOB(ReduceRuns<ANY_RUNS, ITEMS(Word), Operator, Handles, ITEMS(Word), LookBack<4>, rows>) \
  IN_SEGMENTS(UniformSegments, Word, Operator, entry_words, rows)                           \
  IN_SEGMENTS(ListedSegments, Word, Operator, entry_words, rows)

#define IN_SEGMENTS(Kind, Word, Operator, entry_words, rows)                                       \
  JOB(Scan<RunsOfSegments<Kind>, ITEMS(Word), Operator, ITEMS(Word), LookBack<entry_words>, rows>) \
  JOB(ReduceSegments<ITEMS(Word), Kind, Operator, ITEMS(Word), LookBack<entry_words>, rows>)

#define OF_WORDS(Word, Format, words, entry_words, rows)                                      \
  IN_PARTS(Word, IntegerSum<Word>, entry_words, rows)                                         \
  IN_PARTS(Word, Extreme<Word>, entry_words, rows)                                            \
  IN_PARTS(Word, FloatSum<Format>, entry_words, rows)                                         \
  JOB(ReduceRuns<ANY_RUNS, Constant<Record<Word, 1>>, IntegerSum<Word>, Handles, ITEMS(Word), \
                 LookBack<4>, rows>)                                                          \
  FLOAT_SUMS_BY(u32, Word, Format, entry_words, rows)                                         \
  FLOAT_SUMS_BY(u64, Word, Format, entry_words, rows)                                         \
  JOB(Scan<OneRun, ITEMS(Word), FloatSum<Format>, ITEMS(Word), LookBack<words>, rows>)        \
  JOB(Reduce<ITEMS(Word), FloatSum<Format>, ITEMS(Word), 8192>)                               \
  JOB(Reduce<Take<ITEMS(Word), ITEMS(u64), false>, FloatSum<Format>, ITEMS(Word), 8192>)

#define WORD_RUNS(Key) RunsOfKeys<ITEMS(Key), BY_WORD(Key, false)>

#define FLOAT_SUMS_BY(Key, Word, Format, entry_words, rows)                                   \
  JOB(Scan<WORD_RUNS(Key), ITEMS(Word), FloatSum<Format>, ITEMS(Word), LookBack<entry_words>, \
           rows>)                                                                             \
  JOB(ReduceRuns<WORD_RUNS(Key), ITEMS(Word), FloatSum<Format>, ITEMS(Key), ITEMS(Word),      \
                 LookBack<4>, rows>)

namespace thrustle {

std::vector<ListedJob> fold_jobs() {
  return {OF_WORDS(u32, Single, 1, 2, 32) OF_WORDS(u64, Double, 2, 4, 16)};
}

}  // namespace thrustle
