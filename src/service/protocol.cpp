// Requests and responses as JSON.
#include <algorithm>
#include <cmath>

#include "formats/json_text.h"
#include "formats/read/fields.h"
#include "service/service.h"

namespace reloop::service {
namespace {

using formats::Json;
using formats::JsonKind;
using formats::JsonList;

std::string milliseconds_json(double ms) {
  const auto nanoseconds = static_cast<std::uint64_t>(std::llround(ms * 1e6));
  return std::to_string(nanoseconds / 1'000'000) + "." +
         std::to_string(1'000'000 + nanoseconds % 1'000'000).substr(1);
}

std::string error_json(const Error& error) {
  JsonList object;
  object.add_string("message", error.message()).add_string("cause", error.cause);
  if (error.function) object.add_string("function", *error.function);
  if (error.block) object.add_string("block", *error.block);
  if (!error.word.empty()) object.add_string("word", error.word);
  if (!error.suggestion.empty()) object.add_string("suggestion", error.suggestion);
  if (error.line != 0) object.add_number("line", error.line).add_number("column", error.column);
  if (error.offset) object.add_number("offset", *error.offset);
  return object.object();
}

std::string id_json(Json id) {
  if (id.is_container()) id.fail("an 'id' is a string or a number");
  return !id ? "null" : id.is(JsonKind::String) ? formats::json_string(id.text()) : std::string(id.text());
}

// As the command line would spell it.
std::string option_text(Json value) {
  if (!value.is_container()) return std::string(value.text());
  JsonList items;
  for (const Json item : value.items()) items.add(item.string());
  return items.inside();
}

void apply_option(Json key, Request& request) {
  // {"O2": true} spells -O2 too.
  const bool is_level = key.text().size() == 2 && key.text()[0] == 'O';
  const std::string_view name = is_level ? "O" : key.text();
  std::vector<std::string_view> known;
  for (const Option& option : all_options()) {
    if (!option.belongs_to(request.command->name)) continue;
    known.push_back(option.name);
    if (option.name != name) continue;
    if (key.value().is(JsonKind::Null) || (is_level && !key.value().boolean())) return;
    const auto apply = [&](Json place, std::string_view text) {
      const std::optional<Error> error = catch_failure([&] { option.apply(request.options, text); });
      if (error) place.fail(error->cause, text, error->suggestion);
    };
    if (option.may_repeat && key.value().is_container()) {
      for (const Json item : key.value().items()) apply(item, item.string());
    } else {
      apply(key.value(), is_level ? std::string(key.text().substr(1)) : option_text(key.value()));
    }
    return;
  }
  key.fail(std::string(request.command->name) + " has no option " + quote(name), name,
           formats::nearest(name, known));
}

Response run_json(Json object, std::string_view text, const Options& defaults) {
  Json id, command, input, options, version;
  formats::read_fields(
      object, "a request",
      {{"id", &id}, {"command", &command}, {"input", &input}, {"options", &options}, {"version", &version}});
  if (version && version.count() != 1)
    version.fail("this reloop reads requests of version 1, not " + std::string(version.text()));
  Request request{
      &command_named(formats::required(command, object, "a request", "command")), text, {}, defaults};
  read_options(options, request);

  std::optional<std::string> bytes;
  if (!formats::required(input, object, "a request", "input").is(JsonKind::String)) {
    request.document = input;
  } else if (input.text().starts_with("AGFzb")) {  // the magic number of a binary module, in base64
    bytes = formats::from_base64(input.text());
    if (!bytes) input.fail("this is not valid base64");
    request.input = *bytes;
  } else {
    request.input = input.text();
  }
  return run(request);
}

}  // namespace

const Command& command_named(Json name) {
  std::vector<std::string_view> known;
  for (const Command& command : all_commands()) {
    if (command.name == name.string()) return command;
    known.push_back(command.name);
  }
  name.fail("unknown command " + quote(name.text()), name.text(), formats::nearest(name.text(), known));
}

void read_options(Json options, Request& request) {
  formats::NameIndex given;
  for (const Json key : options.keys()) {
    if (!given.add(key.text())) key.fail("the option " + quote(key.text()) + " is given twice", key.text());
    if (key.text() != "comment") apply_option(key, request);
  }
}

std::string response_json(const std::string& id, Response response) {
  JsonList object;
  object.add("id", id);
  if (!response.errors.empty()) {
    JsonList all;
    for (const Error& error : response.errors) all.add(error_json(error));
    object.add("error", error_json(response.errors.front())).add("errors", all.array());
  } else if (response.kind == OutputKind::Json) {
    response.output.erase(std::remove(response.output.begin(), response.output.end(), '\n'),
                          response.output.end());
    object.add("output", response.output);
  } else if (response.kind == OutputKind::Binary) {
    object.add("output", "\"" + formats::to_base64(response.output) + "\"");
  } else {
    object.add_string("output", response.output);
  }
  if (!response.source_map.empty()) object.add_string("source_map", response.source_map);
  if (response.errors.empty()) object.add("stats", stats_json(response.stats));
  if (!response.log.empty()) object.add_string("log", response.log);
  JsonList warnings;
  for (const std::string& warning : response.warnings) warnings.add(formats::json_string(warning));
  if (!warnings.empty()) object.add("warnings", warnings.array());
  return object.object();
}

std::string stats_json(const Stats& stats) {
  JsonList ms;
  ms.add("read", milliseconds_json(stats.read)).add("passes", milliseconds_json(stats.passes));
  ms.add("structure", milliseconds_json(stats.structure)).add("write", milliseconds_json(stats.write));
  JsonList pass_ms;
  for (const passes::PassTime& time : stats.pass_times) pass_ms.add(time.name, milliseconds_json(time.ms));
  JsonList object;
  object.add_number("functions", stats.functions).add_number("blocks", stats.blocks);
  object.add_number("dispatchers", stats.dispatchers).add_number("copied_blocks", stats.copied_blocks);
  return object.add("ms", ms.object()).add("pass_ms", pass_ms.object()).object();
}

std::string refusal(const Error& error) { return response_json("null", {.errors = {error}}); }

std::string answer(std::string_view request, const Options& defaults) {
  std::string id = "null";
  std::string response;
  std::vector<Error> errors = errors_of([&] {
    const formats::JsonDocument json(request, defaults.max_depth);
    id = id_json(json.root().find("id"));
    response = response_json(id, run_json(json.root(), request, defaults));
  });
  if (errors.empty()) return response;
  formats::place_errors(request, errors);
  return response_json(id, {.errors = std::move(errors)});
}

}  // namespace reloop::service
