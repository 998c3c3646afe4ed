// Random modules with any control flow: irreducible, with block parameters, switches, calls and traps.
#pragma once

#include <string>

#include "choices.h"

namespace reloop::fuzz {

struct Program {
  std::string json;
  // The same in the text format, translated as plainly as can be: a local for each variable, and a loop
  // around one br_table for each function.
  std::string text;

  // `text` with a call of the import `step` before each block, so that an endless run can be stopped.
  [[nodiscard]] std::string metered_text() const;
};

Program make_program(Choices& choices);

}  // namespace reloop::fuzz
