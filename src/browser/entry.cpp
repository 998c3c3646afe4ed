// What the WebAssembly build exports, for web/package/src/engine.ts. It is the service's request and
// response, except that the input and the output travel as bytes beside the JSON, and need neither escapes
// nor base64.
#include <algorithm>

#include "browser/page.h"

namespace reloop::browser {
namespace {

struct PageCommand {
  std::string_view name;
  std::string (*run)(service::Job&, const View&);
};

constexpr PageCommand kPageCommands[] = {
    {"page/inspect", inspect}, {"page/sketch", sketch}, {"page/trace", trace}, {"page/catalogue", catalogue}};

service::Response respond(formats::Json head, std::string_view input) {
  const formats::Json name = head.find("command");
  const auto* own = std::find_if(std::begin(kPageCommands), std::end(kPageCommands),
                                 [&](const PageCommand& command) { return command.name == name.string(); });
  const bool is_own = own != std::end(kPageCommands);
  // The page's requests take the options of the first command, compile.
  service::Request request{is_own ? service::all_commands().data() : &service::command_named(name), input};
  service::read_options(head.find("options"), request);
  if (!is_own) return service::run(request);

  const formats::Json view = head.find("view");
  const formats::Json stage = view.find("stage");
  service::Response response{.kind = service::OutputKind::Json};
  service::Job job{request, request.options, response};
  response.output = own->run(job, {stage ? stage.count() : kNone, view.find("document").boolean(),
                                   view.find("steps").boolean(), view.find("javascript").boolean()});
  return response;
}

// For mistakes in JSON text that the package wrote, and its caller never saw.
void forget_places(service::Response& response) {
  for (Error& error : response.errors) {
    error.line = 0;
    error.offset.reset();
  }
}

service::Response respond(std::string_view head, std::string_view input) {
  service::Response response;
  std::optional<Error> error = catch_failure([&] {
    const formats::JsonDocument json(head, service::Options().max_depth);
    response = respond(json.root(), input);
    if (!json.root().find("verbatim").boolean()) forget_places(response);
  });
  if (error) {
    response.errors = {std::move(*error)};
    forget_places(response);
  }
  return response;
}

// Those that a line of code may hold, each with its types where they are fixed.
std::string instructions_json() {
  formats::JsonList list;
  for (const ir::OpInfo& op : ir::all_ops()) {
    if (op.is_structural || &op == &ir::info(ir::Op::FunctionAddress)) continue;
    std::string types;
    for (const ir::Type type : std::span(op.params).first(op.arity))
      types.append(ir::name_of(type)).append(" ");
    if (op.result != ir::Type::Void) types.append("→ ").append(ir::name_of(op.result));
    list.add(formats::JsonList()
                 .add_string("name", op.name)
                 .add_string("types", op.has_signature ? types : "")
                 .object());
  }
  return list.array();
}

}  // namespace

std::string catalogue(service::Job& /*job*/, const View& /*view*/) {
  formats::JsonList listed_passes;
  for (const passes::Pass* pass : passes::all_passes())
    listed_passes.add(
        formats::JsonList().add_string("name", pass->name).add_string("help", pass->help).object());
  formats::JsonList commands;
  for (const service::Command& command : service::all_commands()) {
    formats::JsonList options;
    for (const service::Option& option : service::all_options()) {
      if (option.belongs_to(command.name)) options.add_string(option.name, option.value);
    }
    commands.add(command.name, options.object());
  }
  formats::JsonList answer;
  answer.add("passes", listed_passes.array()).add("options", commands.object());
  return answer.add("instructions", instructions_json()).object();
}

// JavaScript reads these five words.
struct Reply {
  const char* head_bytes = nullptr;
  std::size_t head_size = 0;
  const char* output_bytes = nullptr;
  std::size_t output_size = 0;
  std::size_t output_kind = 0;
};

// `head` is {"command": ..., "options": ..., "verbatim": ...}. The reply is never freed: JavaScript resets
// the whole heap once it has read it.
extern "C" Reply* reloop_answer(const char* head, std::size_t head_size, const char* input,
                                std::size_t input_size) {
  service::Response response = respond(std::string_view(head, head_size), {input, input_size});
  const auto* output = new std::string(std::exchange(response.output, {}));
  const std::size_t kind = index_of(std::exchange(response.kind, service::OutputKind::Text));
  const auto* json = new std::string(service::response_json("null", std::move(response)));
  return new Reply{json->data(), json->size(), output->data(), output->size(), kind};
}

#ifdef __EMSCRIPTEN__
extern "C" [[clang::import_name("emscripten_get_now")]] double host_milliseconds();

// The clock is read after every pass on every function. As an import, this would make two BigInts each time.
extern "C" std::uint16_t __wasi_clock_time_get(std::uint32_t /*clock*/, std::uint64_t /*precision*/,
                                               std::uint64_t* nanoseconds) {
  *nanoseconds = static_cast<std::uint64_t>(host_milliseconds() * 1e6);
  return 0;
}
#endif

}  // namespace reloop::browser
