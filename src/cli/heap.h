#pragma once

namespace reloop::cli {

// A run touches most of its memory once, so page faults are a tenth of its time. This asks for huge pages
// under the start of the heap, and keeps freed memory for reuse. It is advice that only glibc is given.
void prepare_heap();

}  // namespace reloop::cli
