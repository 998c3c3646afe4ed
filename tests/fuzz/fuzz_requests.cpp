// The request loop of `reloop serve`, with files in place of its standard streams. Each line that is not
// blank must get one line back: a JSON object with an output or an error.
#include <unistd.h>

#include <cstdio>
#include <memory>

#include "calls.h"
#include "cli/files.h"
#include "cli/serve.h"
#include "formats/json_text.h"
#include "oracle.h"
#include "program.h"
#include "targets.h"

namespace reloop::fuzz {
namespace {

// While it lasts, a descriptor stands for a temporary file.
class Redirection {
 public:
  explicit Redirection(int descriptor) : descriptor_(descriptor), saved_(dup(descriptor)) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
    if (!file) report("cannot make a temporary file");
    dup2(fileno(file.get()), descriptor);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() {
    dup2(saved_, descriptor_);
    close(saved_);
  }

 private:
  int descriptor_;
  int saved_;
};

constexpr std::uint32_t kMostRequestBytes = 12'000;

std::string serve_all(std::string_view requests) {
  const Redirection in(STDIN_FILENO), out(STDOUT_FILENO);
  cli::write_all(STDIN_FILENO, requests);
  lseek(STDIN_FILENO, 0, SEEK_SET);
  service::Options defaults;
  defaults.pipeline.jobs = 1;
  defaults.engine.max_copied_blocks = 2000;
  cli::serve(defaults, kMostRequestBytes);
  lseek(STDOUT_FILENO, 0, SEEK_SET);
  std::string responses;
  while (cli::read_some(STDOUT_FILENO, responses)) {
  }
  return responses;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line = text.substr(start, end - start);
    if (line.size() > kMostRequestBytes || line.find_first_not_of(" \t\r") != std::string_view::npos)
      lines.push_back(line);
  }
  return lines;
}

}  // namespace

void check_requests(std::string_view input) {
  const std::string responses = serve_all(input);
  const std::vector<std::string_view> lines = lines_of(responses);
  if (lines.size() != lines_of(input).size()) report("not one response for each request:\n" + responses);
  for (const std::string_view line : lines) {
    const std::optional<Error> error = catch_failure([&] {
      const formats::JsonDocument json(line, UINT32_MAX);
      const formats::Json root = json.root();
      if (!root.find("id") || !root.find("output") == !root.find("error").find("message")) fail("wrong keys");
    });
    if (error) report(error->message() + " in the response " + std::string(line));
  }
}

std::string make_requests(Choices& choices) {
  std::string requests;
  for (unsigned id = 1 + choices.below(2); id > 0; --id) {
    const Call call = random_call(choices);
    formats::JsonList options, request;
    for (const auto& [name, value] : call.options) {
      if (options.inside().find('"' + name + '"') == std::string::npos) options.add_string(name, value);
    }
    request.add_number("id", id).add_string("command", call.command).add("options", options.object());
    switch (choices.below(4)) {
      case 0: request.add_string("input", formats::to_base64(make_module(choices))); break;
      case 1: request.add("input", make_document(choices)); break;
      case 2:
        request.add_string("input", R"({"blocks": [{"id": 0, "code": ["x = 1"], "return": []}]})");
        break;
      default:
        request.add(
            "input",
            R"({"blocks": [{"id": "a", "if": "1", "then": "a", "else": 1}, {"id": 1, "return": []}]})");
    }
    std::string line = request.object();
    std::erase(line, '\n');
    requests += line + choices.pick({"\n", "\r\n", "\n\n"});
  }
  return requests;
}

}  // namespace reloop::fuzz
