#include "listing.h"

#include "thrustle/src/ffi/precompiled.rs.h"

namespace thrustle {

rust::Vec<PrecompiledJob> precompiled_jobs() {
  rust::Vec<PrecompiledJob> all;
  for (const auto list : {fold_jobs, moving_jobs, ordered_jobs}) {
    for (const ListedJob& job : list())
      all.push_back({job.name, job.symbol, job.module, job.bytes});
  }
  return all;
}

}  // namespace thrustle
