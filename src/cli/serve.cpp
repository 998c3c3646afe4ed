#include "cli/serve.h"

#include <unistd.h>

#include "cli/files.h"
#include "service/service.h"

namespace reloop::cli {

void serve(const service::Options& defaults, std::uint32_t max_request_bytes) {
  const Error too_long{.cause = "the request is longer than the limit of " +
                                std::to_string(max_request_bytes) +
                                " bytes; raise it with --max-request-bytes"};
  std::string pending;
  bool overflowed = false;  // the start of the current line was dropped
  const auto respond = [&](std::string_view line) {
    if (std::exchange(overflowed, false) || line.size() > max_request_bytes) {
      write_all(STDOUT_FILENO, service::refusal(too_long) + "\n");
    } else if (line.find_first_not_of(" \t\r") != std::string_view::npos) {
      write_all(STDOUT_FILENO, service::answer(line, defaults) + "\n");
    }
  };
  for (std::size_t searched = 0; read_some(STDIN_FILENO, pending); searched = pending.size()) {
    std::size_t start = 0;
    for (std::size_t end = pending.find('\n', searched); end != std::string::npos;
         end = pending.find('\n', start)) {
      respond(std::string_view(pending).substr(start, end - start));
      start = end + 1;
    }
    pending.erase(0, start);
    if (pending.size() > max_request_bytes) {
      overflowed = true;
      pending.clear();
    }
  }
  respond(pending);
}

}  // namespace reloop::cli
