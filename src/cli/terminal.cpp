#include "cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "cli/files.h"
#include "support/failure.h"

namespace reloop::cli {
namespace {

bool is_capable_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::string coloured(const char* code, const std::string& text) {
  const char* refusal = std::getenv("NO_COLOR");
  if (!is_capable_terminal() || (refusal != nullptr && *refusal != 0)) return text;
  return std::string("\x1b[") + code + "m" + text + "\x1b[0m";
}

// The input must not steer the terminal, and a tab would shift the caret.
std::string printable(std::string_view text) {
  std::string out(text);
  std::replace_if(
      out.begin(), out.end(), [](char c) { return static_cast<unsigned char>(c) < ' ' || c == 0x7f; }, ' ');
  return out;
}

std::size_t count_characters(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

void print_message(std::string_view file, const std::string& label, std::string_view message) {
  print_text((file.empty() ? "reloop" : printable(file)) + ": " + label + " " + printable(message) + "\n");
}

}  // namespace

// If standard error fails, there is nowhere left to say so.
void print_text(std::string_view text) {
  catch_failure([&] { write_all(STDERR_FILENO, text); });
}

void print_error(std::string_view file, const Error& error) {
  print_message(file, coloured("1;31", "error:"), error.message());
  if (error.text.empty()) return;
  const std::string_view text = error.text;
  const std::size_t at = std::min<std::size_t>(error.text_column - 1, text.size());
  const std::size_t width = text.substr(at).starts_with(error.word) ? count_characters(error.word) : 0;
  print_text("  " + printable(text) + "\n  " + std::string(count_characters(text.substr(0, at)), ' ') +
             coloured("1;32", "^" + std::string(std::max<std::size_t>(width, 1) - 1, '~')) + "\n");
}

void print_warning(std::string_view file, std::string_view warning) {
  print_message(file, coloured("1;35", "warning:"), warning);
}

Progress::Progress() {
  if (is_capable_terminal()) thread_ = std::thread([this] { show(); });
}

Progress::~Progress() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_finished_ = true;
  }
  finished_.notify_one();
  thread_.join();
}

void Progress::set_stage(std::string_view stage) {
  const std::lock_guard lock(mutex_);
  stage_ = stage;
}

void Progress::show() {
  constexpr std::string_view kWipeLine = "\r\x1b[K";
  std::unique_lock lock(mutex_);
  unsigned seconds = 0;
  while (!finished_.wait_for(lock, std::chrono::seconds(1), [this] { return is_finished_; })) {
    print_text(std::string(kWipeLine) + "reloop: " + stage_ + ", " + std::to_string(++seconds) + " s");
  }
  if (seconds != 0) print_text(kWipeLine);
}

}  // namespace reloop::cli
