// Custom sections that list functions. LLVM writes one for each `annotate` attribute, with four bytes for
// each function that has it. In a Module those numbers are ids, so no pass has to know of them, and a writer
// turns them into its own numbers.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/module.h"

namespace reloop::ir {

// The ids that the section lists. None, if it is of another kind.
std::vector<std::uint32_t> listed_functions(const CustomSection& section);

class SectionRenumbering {
 public:
  // `numbers` has the output's number for each of the module's functions. Without it, that is the position.
  explicit SectionRenumbering(const Module& module, std::span<const std::uint32_t> numbers = {});

  [[nodiscard]] bool has_function(std::uint32_t id) const {
    return id < by_id_.size() && by_id_[id] != kNone;
  }
  // What to write for any custom section. A list leaves out the functions that are gone.
  [[nodiscard]] std::string bytes_of(const CustomSection& section) const;

 private:
  std::vector<std::uint32_t> by_id_;
};

}  // namespace reloop::ir
