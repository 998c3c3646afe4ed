#pragma once

#include "builder/module_state.h"
#include "reloop/reloop.h"

struct reloop_module {
  reloop::builder::ModuleState state;
  // What the last compilation's result points into.
  reloop::Compiled compiled;
  std::vector<reloop_remark> remarks;
  std::vector<const char*> warnings;
  std::string message;
};
