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
  std::uint32_t stage = kNone;  // a place in Snapshot::stages; kNone for the output
  bool wants_document = false;
  bool wants_steps = false;  // of the classic algorithm
  bool wants_javascript = false;
};

// A module part of the way through the passes, and the function that the page shows.
struct Snapshot {
  ir::Module module;
  std::uint32_t function = kNone;  // in `module`; kNone if no function has code
  std::uint32_t position = kNone;  // in the input
  std::uint32_t stage = 0;
  std::string name;
  formats::JsonList functions;  // of the input
  formats::JsonList stages;     // the input; for CFG JSON, its SSA form; and then each pass
  // The passes would remove the function, so they ran with an export that keeps it.
  bool is_pinned = false;
  // The function as CFG JSON at this stage, and, if a stage was asked for, at the one before. Empty for the
  // input's own text. Each block has a name of its own, but for the parts into which reading that text cut a
  // block with handlers.
  std::string listing;
  std::string previous_listing;

  // Whether this is the block that reading put before the entry, while the page shows the text without it.
  [[nodiscard]] bool hides(BlockId block) const;
};

Snapshot take_snapshot(service::Job& job, const View& view);

std::string function_json(std::string_view name, std::uint32_t position, std::uint32_t blocks);
std::string callable_json(std::string_view name, const ir::Module& module, std::uint32_t function);

// Adds `picture` to `shown`, or else `too_large`. `graph` is the outline's, with the costs to go by.
void add_picture(const formats::Outline& outline, const Graph& graph, const EngineOptions& options,
                 const View& view, formats::JsonList& shown);

// Adds the function's text, and where each line came from, to `code`. Runs the lowering passes.
void add_wasm(Snapshot& snapshot, const EngineOptions& options, formats::JsonList& code);

// What `structure --emit js` makes of the function, and which blocks each line came from. `graph` is from
// make_graph. Without a document, its code is taken to be in another language.
std::string javascript_json(const formats::Document* document, const formats::FunctionSource& source,
                            const formats::Outline& outline, Graph graph, const EngineOptions& options);

// One function at one stage: its graph, its shapes, the classic algorithm's events and its Wasm.
std::string inspect(service::Job& job, const View& view);
// As much of that as needs no code, for CFG JSON whose code has mistakes or is in another language.
std::string sketch(service::Job& job, const View& view);
// The module at that stage, made to report each block that the function enters.
std::string trace(service::Job& job, const View& view);
// The names of the passes, the options and the instructions.
std::string catalogue(service::Job& job, const View& view);

}  // namespace reloop::browser
