#pragma once

#include <reloop/builder.h>

#include <istream>

namespace bril {

// Reads a Bril program in its JSON form. Throws std::exception if it is malformed; wrong types are left for
// reloop::Module::compile to report.
reloop::Module translate(std::istream& input);

}  // namespace bril
