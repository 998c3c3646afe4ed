// What a command works with. All of it throws Failure.
#pragma once

#include <memory>

#include "formats/read/document.h"
#include "ir/census.h"
#include "ir/module.h"
#include "service/service.h"

namespace reloop::service {

// Where a function is once the passes have run.
struct FollowedFunction {
  std::optional<std::uint32_t> position;
  std::string fate;  // if it has no position, a sentence that says why
};

struct Job {
  const Request& request;
  const Options& options;
  Response& response;
  std::optional<ir::Census> census;  // if `read_module` could take it on the way
  std::vector<ir::Survey> surveys;   // of the functions as they stand, or none. `run_passes` leaves them all

  [[nodiscard]] bool has_binary_input() const;
  void announce(std::string_view stage) const;

  // The input as a module, in SSA form unless `keep_variables`. Fills the stats of reading.
  ir::Module read_module(bool keep_variables = false);
  // With `followed`, the log is of that function alone, and the result says what became of it.
  // With `lowers`, the bodies are left ready for the code generator.
  std::optional<FollowedFunction> run_passes(ir::Module& module,
                                             std::optional<std::uint32_t> followed = std::nullopt,
                                             bool lowers = false);
  // Adds a warning for each, with its place in the input.
  void warn(std::vector<Error> findings);
  // For a command that reads no declarations: a warning for each wrong key in them.
  void warn_of_keys(const formats::Document& document);
  // The function with blocks that --function names, if that option is given.
  [[nodiscard]] std::optional<std::uint32_t> chosen_function(const ir::Module& module) const;
  [[nodiscard]] std::optional<std::uint32_t> chosen_function(const formats::Document& document) const;
  // The same among functions with these labels, of which those with an empty label have no blocks.
  [[nodiscard]] std::optional<std::uint32_t> chosen_function(std::span<const std::string_view> labels) const;
};

// CFG JSON, parsed unless the request brought it so.
class ParsedInput {
 public:
  ParsedInput(std::string_view text, formats::Json parsed, const Options& options);
  formats::Document& document() { return document_; }

 private:
  std::unique_ptr<formats::JsonDocument> json_;
  formats::Document document_;
};

// Runs the passes on a module in SSA form, and writes it into the response with all its warnings. This is
// what `compile` does after reading, and what the builder does with the module that it has built.
void compile_module(Job& job, ir::Module& module);

// The commands.
void compile(Job& job);
void structure_graphs(Job& job);
void analyze(Job& job);

}  // namespace reloop::service
