// What the program says on standard error.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "reloop/error.h"

namespace reloop::cli {

// With the offending line and a caret, if the error has them, and in colour on a terminal. `file` may be
// empty.
void print_error(std::string_view file, const Error& error);
void print_warning(std::string_view file, std::string_view warning);
void print_text(std::string_view text);

// On a terminal, shows the stage and the time of a run that lasts over a second, and wipes them at the end.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void set_stage(std::string_view stage);

 private:
  void show();

  std::mutex mutex_;
  std::condition_variable finished_;
  bool is_finished_ = false;
  std::string stage_ = "reading";
  std::thread thread_;
};

}  // namespace reloop::cli
