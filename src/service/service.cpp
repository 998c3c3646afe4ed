#include "service/service.h"

#include "service/job.h"

namespace reloop::service {
namespace {

constexpr Command kCommands[] = {
    {"compile", "Compile CFG JSON or a .wasm to WebAssembly", compile},
    {"structure", "Structure the graphs alone; their code is opaque text in any language", structure_graphs},
    {"analyze", "Show an analysis of each function, in its own names", analyze},
};

}  // namespace

std::span<const Command> all_commands() { return kCommands; }

Response run(const Request& request) {
  Response response;
  // Starting threads would take longer than the work.
  constexpr std::size_t kSmallInput = 16'384;
  Options options = request.options;
  if (options.pipeline.jobs == 0 && request.input.size() < kSmallInput) options.pipeline.jobs = 1;
  Job job{request, options, response};
  response.errors = errors_of([&] {
    if (request.input.size() > request.options.max_input_bytes) {
      fail("the input is larger than the limit of " + std::to_string(request.options.max_input_bytes) +
           " bytes; raise it with --max-input-bytes");
    }
    request.command->run(job);
  });
  if (response.errors.empty()) return response;
  if (!job.has_binary_input()) formats::place_errors(request.input, response.errors);
  response.output.clear();
  return response;
}

}  // namespace reloop::service
