// Runs independent jobs on several threads, with the outcome that one thread would give.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace reloop {

// Calls `work(state, i)` for each i below `count`, on up to `jobs` threads (0: one per core). Each thread
// gets its own `state` from `make_state()`, to keep buffers in. If jobs throw, the first one's exception is
// rethrown.
template <class MakeState, class Work>
void parallel_for(std::size_t count, unsigned jobs, const MakeState& make_state, const Work& work) {
#ifdef __EMSCRIPTEN__
  static_cast<void>(jobs);
  auto state = make_state();
  for (std::size_t i = 0; i < count; ++i) work(state, i);
#else
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t first_failed = SIZE_MAX;
  std::exception_ptr failure;
  const auto run = [&] {
    std::size_t i = 0;
    try {
      auto state = make_state();
      while ((i = next++) < count) work(state, i);
    } catch (...) {
      next = count;  // jobs start in order, so every earlier one is already running
      const std::lock_guard lock(mutex);
      if (i >= first_failed) return;
      first_failed = i;
      failure = std::current_exception();
    }
  };
  if (jobs == 0 && count > 1) jobs = std::thread::hardware_concurrency();
  std::vector<std::thread> threads;
  threads.reserve(std::min<std::size_t>(jobs, count));
  try {
    while (threads.size() + 1 < std::min<std::size_t>(jobs, count)) threads.emplace_back(run);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads we have do the work
  }
  run();
  for (std::thread& thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
#endif
}

// The same for jobs that keep no state: calls `work(i)`.
template <class Work>
void parallel_for(std::size_t count, unsigned jobs, const Work& work) {
  parallel_for(count, jobs, [] { return 0; }, [&](int, std::size_t i) { work(i); });
}

}  // namespace reloop
