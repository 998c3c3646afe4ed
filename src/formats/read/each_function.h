// Works on a document's functions in parallel, and reports the mistakes of several in one run.
#pragma once

#include <atomic>
#include <vector>

#include "formats/read/document.h"
#include "formats/read/fields.h"
#include "support/parallel.h"

namespace reloop::formats {

// Calls `work(state, i)` for each function that has blocks, with a `state` for each thread.
template <class MakeState, class Work>
void for_each_function(const Document& document, unsigned jobs, const MakeState& make_state,
                       const Work& work) {
  std::vector<std::vector<Error>> errors(document.functions.size());
  std::atomic<std::size_t> failed = 0;
  std::atomic<std::size_t> last_failed = 0;
  parallel_for(errors.size(), jobs, make_state, [&](auto& state, std::size_t i) {
    // Only functions after those that fill the report are skipped, so it is the same for any `jobs`.
    if (!document.functions[i].blocks || (failed >= Mistakes::kMost && i > last_failed)) return;
    errors[i] = mistakes_of([&] {
      in_function(document.functions[i].label, [&] { work(state, static_cast<std::uint32_t>(i)); });
    });
    if (errors[i].empty()) return;
    for (std::size_t last = last_failed; last < i;) last_failed.compare_exchange_weak(last, i);
    ++failed;
  });
  Mistakes mistakes;
  for (std::vector<Error>& own : errors) {
    if (!own.empty()) mistakes.attempt([&] { throw Failure(std::move(own)); });
  }
  mistakes.finish();
}

}  // namespace reloop::formats
