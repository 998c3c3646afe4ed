#include "calls.h"

#include <algorithm>

#include "oracle.h"

namespace reloop::fuzz {
namespace {

std::string random_passes(Choices& choices) {
  const std::vector<const passes::Pass*> all = passes::all_passes();
  std::string names(choices.pick(all)->name);
  for (unsigned i = choices.pick({0, 1, 2, 4, 9}); i > 0; --i)
    names.append(",").append(choices.pick(all)->name);
  return names;
}

}  // namespace

Call Call::with(std::string option, std::string value) const {
  Call call = *this;
  call.options.emplace_back(std::move(option), std::move(value));
  return call;
}

service::Response Call::run(std::string_view input) const {
  service::Request request{.input = input};
  request.options.pipeline.jobs = 1;
  request.options.engine.max_copied_blocks = 2000;
  for (const service::Command& one : service::all_commands()) {
    if (one.name == command) request.command = &one;
  }
  for (const auto& [name, value] : options) {
    for (const service::Option& option : service::all_options()) {
      if (option.name == name && option.belongs_to(command)) option.apply(request.options, value);
    }
  }
  return service::run(request);
}

std::string Call::spelling() const {
  std::string text = "reloop " + command;
  for (const auto& [name, value] : options)
    text.append(name == "O" ? " -" : " --").append(name).append(name == "O" ? "" : "=").append(value);
  return text;
}

Call random_compile(Choices& choices) {
  Call call = choices.chance(45) ? Call().with("passes", random_passes(choices))
                                 : Call().with("O", choices.pick({"0", "1", "2", "2"}));
  if (choices.chance(20)) call = call.with("algorithm", "classic");
  if (choices.chance(50)) call = call.with("irreducible", choices.pick({"dispatch", "split"}));
  if (choices.chance(50)) call = call.with("growth-budget", choices.pick({"0", "0.1", "1", "20"}));
  if (choices.chance(25)) call = call.with("dead-end-budget", choices.pick({"0.2", "5"}));
  return call;
}

Call random_call(Choices& choices) {
  Call call = random_compile(choices);
  if (choices.chance(30)) return call;
  call.command = choices.pick(service::all_commands()).name;
  std::erase_if(call.options, [&](const auto& given) {
    return std::ranges::none_of(service::all_options(), [&](const service::Option& option) {
      return option.name == given.first && option.belongs_to(call.command);
    });
  });
  for (const service::Option& option : service::all_options()) {
    if (!option.belongs_to(call.command) || option.name == "verify-each") continue;
    const std::string name(option.name);
    if (option.value.empty() && choices.chance(30)) call = call.with(name, "true");
    if (!option.choices().empty()) call = call.with(name, std::string(choices.pick(option.choices())));
    if (name == "function" && choices.chance(10)) call = call.with(name, choices.pick({"0", "f0", "7"}));
  }
  return call;
}

service::Response check_call(const Call& call, std::string_view input) {
  service::Response response = call.with("verify-each", "true").run(input);
  if (!response.errors.empty()) {
    const std::string message = response.errors[0].message();
    if (response.errors[0].cause.empty() || !response.output.empty())
      report(call.spelling() + ": a bad refusal: " + message);
    const service::Response unverified = call.run(input);
    if (unverified.errors.empty() || unverified.errors[0].message() != message) {
      report(call.spelling() + " --verify-each: " + message);
    }
  } else if (response.kind == service::OutputKind::Binary) {
    if (const auto why = find_invalidity(response.output))
      report(call.spelling() + ": invalid output: " + *why);
  } else if (response.kind == service::OutputKind::Json) {
    if (const auto error =
            catch_failure([&] { const formats::JsonDocument json(response.output, UINT32_MAX); })) {
      report(call.spelling() + ": " + error->message());
    }
  }
  return response;
}

}  // namespace reloop::fuzz
