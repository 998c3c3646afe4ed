#include <algorithm>

#include "browser/page.h"
#include "formats/write/cfg_writer.h"
#include "formats/write/structured.h"
#include "ir/cfg.h"
#include "wasm/codegen/generator.h"

namespace reloop::browser {
namespace {

using formats::JsonList;
using formats::Outline;

// The outline's graph with the costs that the code generator finds for the blocks of the same names. Guessed
// costs could lead to a dispatcher in the shapes where the Wasm beside them has copies.
Graph with_real_costs(const Graph& guessed, const Outline& outline, const Snapshot& snapshot,
                      const EngineOptions& options) {
  ir::Module module = snapshot.module;
  passes::lower(module, options);
  const ir::Body& body = module.functions[snapshot.function].body;
  wasm::Generator generator(options);
  wasm::Code code;
  wasm::GeneratorStats stats;
  generator.generate(module, snapshot.function, code, stats);
  const Graph& real = generator.graph();

  formats::NameIndex ids;
  for (BlockId block = 0; block < outline.blocks.size(); ++block) ids.add(outline.id(block));
  std::vector<BlockId> source(body.blocks.size());  // a lowered switch is several blocks of one name
  std::vector<std::uint32_t> costs(outline.blocks.size());
  for (BlockId block = 0; block < body.blocks.size(); ++block) {
    source[block] = ids.find(ir::block_label(body, block));
    if (source[block] != kNone) costs[source[block]] += real.blocks()[block].cost;
  }
  std::vector<std::uint64_t> with_code;
  const auto key = [](std::uint64_t from, BlockId to) { return from << 32 | to; };
  for (const Graph::Edge& edge : real.edges()) {
    if (edge.has_code) with_code.push_back(key(source[edge.from], source[edge.to]));
  }
  std::sort(with_code.begin(), with_code.end());

  Graph graph;
  graph.set_entry(guessed.entry());
  for (BlockId block = 0; block < costs.size(); ++block)
    graph.add_block({guessed.blocks()[block].terminator, costs[block]});
  for (Graph::Edge edge : guessed.edges()) {
    edge.has_code = std::binary_search(with_code.begin(), with_code.end(), key(edge.from, edge.to));
    graph.add_edge(edge);
  }
  for (const Graph::Handler& handler : guessed.handlers()) graph.add_handler(handler);
  return graph;
}

// Without a snapshot, the costs are guessed.
void draw(const formats::Document& document, std::uint32_t function, const service::Options& options,
          const View& view, const Snapshot* snapshot, JsonList& shown) {
  const formats::FunctionSource& source = document.functions[function];
  Outline outline;
  Graph graph;
  outline.read(source, options.limits);
  formats::make_graph(source, outline, graph);
  if (view.wants_javascript) {
    const bool is_input = snapshot == nullptr || snapshot->listing.empty();
    shown.add("javascript", javascript_json(is_input ? &document : nullptr, source, outline, graph,
                                            options.engine_options()));
  }
  if (snapshot != nullptr) graph = with_real_costs(graph, outline, *snapshot, options.engine_options());
  add_picture(outline, graph, options.engine_options(), view, shown);
}

// CFG JSON that compiles, in which only the shown function has code.
std::string lone_document(const Snapshot& snapshot) {
  ir::Module module = snapshot.module;
  module.data.assign(module.data.size(), {.mode = ir::SegmentMode::Passive});
  module.custom_sections.clear();
  for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
    if (i == snapshot.function) continue;
    module.functions[i].body = {};
    module.functions[i].import.emplace();
  }
  return formats::write_cfg(module, 1);
}

std::string exports_json(const ir::Module& module) {
  JsonList list;
  for (const ir::Export& one : module.exports) {
    if (one.kind == ir::EntityKind::Function) list.add(callable_json(one.name, module, one.index));
  }
  return list.array();
}

}  // namespace

std::string inspect(service::Job& job, const View& view) {
  Snapshot snapshot = take_snapshot(job, view);
  JsonList answer;
  answer.add("functions", snapshot.functions.array());
  if (snapshot.function == kNone) return answer.object();

  const auto draw_listing = [&](std::string_view listing, const View& wanted, const Snapshot* costs) {
    service::ParsedInput input(listing.empty() ? job.request.input : listing, {}, job.options);
    JsonList shown;
    shown.add_string("function", snapshot.name);
    draw(input.document(), listing.empty() ? snapshot.position : 0, job.options, wanted, costs, shown);
    return shown.object();
  };
  answer.add("shown", draw_listing(snapshot.listing, view, &snapshot));
  if (view.stage == snapshot.stage && view.stage > 0)
    answer.add("previous", draw_listing(snapshot.previous_listing, {}, nullptr));

  JsonList code;
  code.add("stages", snapshot.stages.array()).add_number("stage", snapshot.stage);
  code.add("exports", exports_json(snapshot.module)).add("pinned", snapshot.is_pinned ? "true" : "false");
  if (job.has_binary_input()) code.add_string("listing", snapshot.listing);
  if (view.wants_document && (snapshot.stage > 0 || job.has_binary_input()))
    code.add_string("document", lone_document(snapshot));
  add_wasm(snapshot, job.options.engine_options(), code);
  return answer.add("code", code.object()).object();
}

std::string sketch(service::Job& job, const View& view) {
  service::ParsedInput input(job.request.input, {}, job.options);
  const std::vector<formats::FunctionSource>& sources = input.document().functions;
  const formats::FunctionSource* chosen = nullptr;
  JsonList functions;
  for (std::uint32_t i = 0; i < sources.size(); ++i) {
    if (!sources[i].blocks) continue;
    functions.add(function_json(sources[i].label, i, sources[i].blocks.items().count()));
    if (chosen == nullptr || sources[i].label == job.options.function) chosen = &sources[i];
  }
  JsonList answer;
  answer.add("functions", functions.array());
  if (chosen == nullptr) return answer.object();
  JsonList shown;
  draw(input.document(), static_cast<std::uint32_t>(chosen - sources.data()), job.options, view, nullptr,
       shown.add_string("function", chosen->label));
  return answer.add("shown", shown.object()).object();
}

}  // namespace reloop::browser
