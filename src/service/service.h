// Request to response: the one entry point of the command line, of `serve` and of the browser build.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/read/json.h"
#include "service/options.h"

namespace reloop::service {

struct Job;

struct Command {
  std::string_view name;
  std::string_view help;
  void (*run)(Job&);
};

// To add a command, write its file, declare it in job.h and give it a row in service.cpp.
std::span<const Command> all_commands();

struct Request {
  const Command* command = nullptr;
  std::string_view input;  // CFG JSON or a binary module
  formats::Json document;  // if set, CFG JSON that was already parsed out of `input`
  Options options;
  std::function<void(std::string_view stage)> on_stage;  // if set, hears "reading" and so on
};

// The times are in milliseconds. `structure` and those of single passes are summed over threads.
struct Stats {
  std::uint64_t functions = 0;  // those with blocks
  std::uint64_t blocks = 0;     // as read
  std::uint64_t dispatchers = 0;
  std::uint64_t copied_blocks = 0;
  double read = 0, passes = 0, structure = 0, write = 0;
  std::vector<passes::PassTime> pass_times;
};

enum class OutputKind : std::uint8_t { Text, Json, Binary };

struct Response {
  std::string output;
  OutputKind kind = OutputKind::Text;
  std::string source_map;  // if the options ask for one
  Stats stats;
  std::string log;                      // what options such as --print-after ask to see besides the output
  std::vector<passes::Remark> remarks;  // those in the log, as data
  std::vector<std::string> warnings;
  std::vector<Error> errors;  // if there are any, there is no output
};

// Neither throws.
Response run(const Request& request);
// A request in JSON to its response, on one line. `defaults` are the options that it starts from.
std::string answer(std::string_view request, const Options& defaults = {});

// The parts of `answer`, for the browser build. The first two throw Failure; `id` is JSON text.
const Command& command_named(formats::Json name);
void read_options(formats::Json options, Request& request);
std::string response_json(const std::string& id, Response response);

std::string stats_json(const Stats& stats);
// A response for a request that could not even be read.
std::string refusal(const Error& error);

}  // namespace reloop::service
