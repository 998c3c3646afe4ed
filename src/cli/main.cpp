#include <csignal>
#include <cstdlib>

#include "cli/arguments.h"
#include "cli/files.h"
#include "cli/heap.h"
#include "cli/serve.h"
#include "cli/terminal.h"

namespace reloop::cli {
namespace {

constexpr int kBadInput = 1;
constexpr int kWrongCall = 2;

// Runs `work`, and reports its failure as one of `file`.
template <class Work>
bool succeeds(std::string_view file, const Work& work) {
  const std::optional<Error> error = catch_failure(work);
  if (error) print_error(file, *error);
  return !error;
}

service::Response respond(const Arguments& arguments, std::string_view input) {
  Progress progress;
  return service::run({arguments.command, input, {}, arguments.options, [&](std::string_view stage) {
                         progress.set_stage(stage);
                       }});
}

// A module may be replaced by its rewritten self. Any other output would destroy what it was made from.
void check_inputs_survive(const Arguments& arguments, const std::optional<std::string>& profile_path,
                          bool rewrites_module) {
  if (is_same_file(arguments.input, arguments.output) &&
      (!rewrites_module || is_descriptor(arguments.output)))
    fail("the output is the same file as the input, which would be lost");
  if (profile_path && is_same_file(*profile_path, arguments.output))
    fail("the output is the same file as the profile, which would be lost");
}

void warn_of_text_name(const std::string& output) {
  for (const auto& [ending, format] : {std::pair(".wat", "wat"), std::pair(".json", "cfg")}) {
    if (output.ends_with(ending))
      print_warning(output, std::string("this is a binary module; for text, add --emit ") + format);
  }
}

int run_command(Arguments& arguments) {
  const std::string file = arguments.input == "-" ? "<stdin>" : arguments.input;
  std::string input;
  if (!succeeds(file, [&] { input = read_file(arguments.input, arguments.options.max_input_bytes); }))
    return kBadInput;
  const std::optional<std::string> profile_path = arguments.options.profile;
  const auto read_profile = [&] {
    arguments.options.profile = read_file(*profile_path, arguments.options.max_input_bytes);
  };
  if (profile_path && !succeeds(*profile_path, read_profile)) return kBadInput;

  fit_heap_to_input(input.size());
  const service::Response response = respond(arguments, input);
  print_text(response.log);
  for (const std::string& warning : response.warnings) print_warning(file, warning);
  for (const Error& error : response.errors) print_error(file, error);
  const bool is_binary = response.kind == service::OutputKind::Binary;
  if (is_binary) warn_of_text_name(arguments.output);
  const auto write = [&] {
    check_inputs_survive(arguments, profile_path, is_binary && input.starts_with('\0'));
    write_file(arguments.output, response.output, is_binary);
  };
  if (!response.errors.empty() || !succeeds(arguments.output == "-" ? "<stdout>" : arguments.output, write))
    return kBadInput;
  if (arguments.options.stats) print_text(service::stats_json(response.stats) + "\n");
  return EXIT_SUCCESS;
}

int run_program(int count, const char* const* words) {
  // A closed pipe and a limit on file size are reported as errors of writing.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  Arguments arguments;
  if (!succeeds("", [&] { arguments = parse_arguments(count, words); })) {
    print_text("Try 'reloop --help'.\n");
    return kWrongCall;
  }
  if (arguments.command != nullptr) return run_command(arguments);
  const auto print_or_serve = [&] {
    arguments.text ? write_file("-", *arguments.text, false)
                   : serve(arguments.options, arguments.max_request_bytes);
  };
  return succeeds("", print_or_serve) ? EXIT_SUCCESS : kBadInput;
}

}  // namespace
}  // namespace reloop::cli

int main(int count, char** words) {
  reloop::cli::prepare_heap();
  return reloop::cli::run_program(count, words);
}
