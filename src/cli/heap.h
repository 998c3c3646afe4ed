#pragma once

#include <cstddef>

namespace reloop::cli {

// A run touches most of its memory once, so page faults are a tenth of its time. This asks for huge pages
// under the start of the heap, and keeps freed memory for reuse. It is advice that only glibc is given.
void prepare_heap();

// With a large input memory is the scarcer thing, so this has freed blocks given back after all.
void fit_heap_to_input(std::size_t bytes);

}  // namespace reloop::cli
