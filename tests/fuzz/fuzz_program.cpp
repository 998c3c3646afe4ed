// Compiles a random program with random options, and compares what it does with what its plainest translation
// does. The result is then read back and compiled again, which tries the Wasm reader on structured code.
#include <cstdio>

#include "calls.h"
#include "oracle.h"
#include "program.h"
#include "targets.h"

namespace reloop::fuzz {
namespace {

class Trial {
 public:
  explicit Trial(const Program& program)
      : program_(program), expected_(observe(assemble(program.metered_text()))) {}

  // Empty, if copying ran into its limit.
  std::string compile(const Call& call, std::string_view input, bool is_watched) {
    history_ += call.spelling() + "\n";
    service::Response response = call.with("verify-each", "true").run(input);
    if (!response.errors.empty() &&
        response.errors[0].cause.find("--max-copied-blocks") == std::string::npos) {
      fail(response.errors[0].message());
    }
    if (is_watched &&
        call.with("remarks", "true").with("print-after", "gvn").run(input).output != response.output) {
      fail("watching the passes changes the output");
    }
    return std::move(response.output);
  }

  void compare(std::string_view binary) const {
    if (const std::optional<std::string> why = find_invalidity(binary)) fail("invalid output: " + *why);
    const std::vector<std::string> calls = observe(binary, expected_.size());
    for (std::size_t i = 0; i < expected_.size(); ++i) {
      const std::string actual = i < calls.size() ? calls[i] : "no end";
      if (actual != expected_[i]) fail("expected " + expected_[i] + "\nbut got  " + actual);
    }
  }

  std::string plain_module() {
    history_ += "(the plain translation)\n";
    return assemble(program_.text);
  }

 private:
  [[noreturn]] void fail(const std::string& what) const { report(what + "\n" + history_ + program_.json); }

  const Program& program_;
  std::vector<std::string> expected_;
  std::string history_;
};

}  // namespace

void check_program(std::string_view input) {
  Choices choices(input);
  const bool starts_as_module = choices.chance(15);
  const bool is_watched = choices.chance(15);
  std::vector<Call> calls;
  for (unsigned i = choices.pick({1, 2, 2, 3}); i > 0; --i) {
    calls.push_back(
        random_compile(choices).with("emit", choices.chance(15) ? choices.pick({"cfg", "wat"}) : "wasm"));
  }
  const Program program = make_program(choices);
  Trial trial(program);
  std::string current = starts_as_module ? trial.plain_module() : program.json;
  for (const Call& call : calls) {
    current = trial.compile(call, current, is_watched);
    if (current.empty()) return;
    const std::string& format = call.options.back().second;
    if (format == "wat") current = assemble(current);
    if (format != "cfg") trial.compare(current);
  }
}

}  // namespace reloop::fuzz
