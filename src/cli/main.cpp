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

// The files that options name. The options themselves come to hold the files' texts.
struct SidePaths {
  std::optional<std::string> profile;
  std::optional<std::string> source_map;
};

// A module may be replaced by its rewritten self, and its source map likewise. Any other output would destroy
// what it was made from.
void check_inputs_survive(const Arguments& arguments, const SidePaths& read, bool rewrites_module) {
  if (is_same_file(arguments.input, arguments.output) &&
      (!rewrites_module || is_descriptor(arguments.output)))
    fail("the output is the same file as the input, which would be lost");
  if (read.profile && is_same_file(*read.profile, arguments.output))
    fail("the output is the same file as the profile, which would be lost");
  if (read.source_map && is_same_file(*read.source_map, arguments.output))
    fail("the output is the same file as the input's source map, which would be lost");
  const std::optional<std::string>& map = arguments.options.source_map;
  if (!map) return;
  if (is_same_file(arguments.input, *map) || (read.profile && is_same_file(*read.profile, *map)))
    fail("the source map is the same file as the input or the profile, which would be lost");
  if (is_same_output(*map, arguments.output)) fail("the source map is the same file as the output");
}

void warn_of_text_name(const std::string& output) {
  for (const auto& [ending, format] : {std::pair(".wat", "wat"), std::pair(".json", "cfg")}) {
    if (output.ends_with(ending))
      print_warning(output, std::string("this is a binary module; for text, add --emit ") + format);
  }
}

// If one of the two cannot be written, the input and its source map must still agree. So what replaces a file
// that was read goes last.
bool write_outputs(const Arguments& arguments, const service::Response& response, const SidePaths& read) {
  const auto write = [](const std::string& path, std::string_view bytes, bool is_binary) {
    return succeeds(path == "-" ? "<stdout>" : path, [&] { write_file(path, bytes, is_binary); });
  };
  const auto write_output = [&] {
    return write(arguments.output, response.output, response.kind == service::OutputKind::Binary);
  };
  const std::optional<std::string>& map = arguments.options.source_map;
  if (!map) return write_output();
  bool replaces_map = false;
  if (!succeeds(*map, [&] { replaces_map = read.source_map && is_same_file(*read.source_map, *map); }))
    return false;
  if (replaces_map) return write_output() && write(*map, response.source_map, false);
  return write(*map, response.source_map, false) && write_output();
}

int run_command(Arguments& arguments) {
  const std::string file = arguments.input == "-" ? "<stdin>" : arguments.input;
  std::string input;
  if (!succeeds(file, [&] { input = read_file(arguments.input, arguments.options.max_input_bytes); }))
    return kBadInput;
  const SidePaths side_paths{arguments.options.profile, arguments.options.input_source_map};
  for (std::optional<std::string>* side : {&arguments.options.profile, &arguments.options.input_source_map}) {
    const std::string path = side->value_or("");
    if (*side && !succeeds(path, [&] { *side = read_file(path, arguments.options.max_input_bytes); }))
      return kBadInput;
  }

  fit_heap_to_input(input.size());
  const service::Response response = respond(arguments, input);
  print_text(response.log);
  for (const std::string& warning : response.warnings) print_warning(file, warning);
  for (const Error& error : response.errors) print_error(file, error);
  const bool is_binary = response.kind == service::OutputKind::Binary;
  if (is_binary) warn_of_text_name(arguments.output);
  if (!response.errors.empty()) return kBadInput;
  const std::string output = arguments.output == "-" ? "<stdout>" : arguments.output;
  if (!succeeds(output,
                [&] { check_inputs_survive(arguments, side_paths, is_binary && input.starts_with('\0')); }))
    return kBadInput;
  if (!write_outputs(arguments, response, side_paths)) return kBadInput;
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
