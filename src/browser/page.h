// The requests that only the page makes. They are not promised: web/page/src/inspection.ts is their one
// client, and describes their answers. All of it throws Failure.
#pragma once

#include <string>

#include "formats/json_text.h"
#include "formats/read/outline.h"
#include "service/job.h"

namespace reloop::browser {

// What the page asks for besides compile's options.
struct View {
  std::uint32_t stage = kNone;  // how many passes have run; kNone for all
  bool wants_document = false;
  bool wants_steps = false;  // of the classic algorithm
};

// A module part of the way through the passes, and the function that the page shows.
struct Snapshot {
  ir::Module module;
  std::uint32_t function = kNone;  // in `module`; kNone if no function has code. Its blocks' names are unique
  std::uint32_t position = kNone;  // in the input
  std::uint32_t stage = 0;
  std::string name;
  formats::JsonList functions;  // the input's functions with code
  formats::JsonList stages;
};

Snapshot take_snapshot(service::Job& job, const View& view);

std::string function_json(std::string_view name, std::uint32_t position, std::uint32_t blocks);
std::string callable_json(std::string_view name, const ir::Module& module, std::uint32_t function);

// Adds `picture` to `shown`, or else `too_large`. `graph` is the outline's, with the costs to go by.
void add_picture(const formats::Outline& outline, const Graph& graph, const EngineOptions& options,
                 const View& view, formats::JsonList& shown);

// One function at one stage: its graph, its shapes, the classic algorithm's events and its Wasm.
std::string inspect(service::Job& job, const View& view);
// As much of that as needs no code, for CFG JSON whose code has mistakes or is in another language.
std::string sketch(service::Job& job, const View& view);
// The module at that stage, made to report each block that the function enters.
std::string trace(service::Job& job, const View& view);
// The names of the passes and of the options.
std::string catalogue(service::Job& job, const View& view);

}  // namespace reloop::browser
