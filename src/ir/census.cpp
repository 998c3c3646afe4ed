#include "ir/census.h"

#include <algorithm>

#include "ir/features_used.h"
#include "support/parallel.h"

namespace reloop::ir {

void Census::add(const Module& module, std::uint32_t function) {
  surveys[function] = Survey(module.functions[function].body);
  features[function] = features_of(module, function);
}

bool Census::has_weights() const {
  return std::any_of(surveys.begin(), surveys.end(), [](const Survey& survey) { return survey.has_weights; });
}

Census take_census(const Module& module, unsigned jobs) {
  Census census(module);
  parallel_for(module.functions.size(), jobs, [&](std::uint32_t function) {
    module.functions[function].body.prefetch();
    census.add(module, function);
  });
  return census;
}

}  // namespace reloop::ir
