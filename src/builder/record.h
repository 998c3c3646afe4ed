// How the C++ and the C interface call the states: not at all after a mistake, and keeping the first one as
// the module's error. A null state is one that a mistake, or a lack of memory, kept from being made.
#pragma once

#include <type_traits>

#include "builder/module_state.h"
#include "support/failure.h"

namespace reloop::builder {

// Returns the handle that `work` makes, if it makes one.
template <class Work>
Handle record(ModuleState* module, const Work& work) {
  Handle made;
  if (module == nullptr || module->error) return made;
  if constexpr (std::is_void_v<decltype(work())>) {
    module->error = catch_failure(work);
  } else {
    module->error = catch_failure([&] { made = work(); });
  }
  return made;
}

template <class Work>
Handle record(FunctionState* function, const Work& work) {
  return record(function != nullptr ? &function->owner() : nullptr, [&] {
    try {
      return work();
    } catch (Failure& failure) {
      function->locate(failure.errors.front());
      throw;
    }
  });
}

// The same for work that declares a type. After a mistake it does not matter which one comes back.
template <class Work>
Type record_type(ModuleState* module, const Work& work) {
  Type made = Type::AnyRef;
  record(module, [&] { made = work(); });
  return made;
}

inline bool takes_code(const FunctionState* function) {
  return function != nullptr && !function->owner().error && function->is_open();
}

}  // namespace reloop::builder
