// `reloop analyze`: one analysis of the input as it was written, before any pass.
#include <algorithm>

#include "formats/write/analysis.h"
#include "ir/cfg.h"
#include "service/job.h"
#include "support/stopwatch.h"

namespace reloop::service {
namespace {

// One of the two functions is set.
struct AnalysisKind {
  std::string_view name;
  void (*of_graph)(formats::Listing&, const formats::NamedGraph&);
  void (*of_code)(formats::Listing&, const ir::Module&, std::uint32_t);
};

constexpr AnalysisKind kAnalyses[] = {
    {"order", formats::list_order, nullptr},       {"dominators", formats::list_dominators, nullptr},
    {"loops", formats::list_loops, nullptr},       {"liveness", nullptr, formats::list_liveness},
    {"reaching", nullptr, formats::list_reaching}, {"available", nullptr, formats::list_available},
};

formats::NamedGraph graph_of(const std::string& name, const formats::Outline& outline) {
  formats::NamedGraph named{name, {}, outline.entry};
  for (BlockId block = 0; block < outline.blocks.size(); ++block) {
    named.graph.add_node();
    for (const formats::Outline::Edge& edge : outline.edges_of(outline.blocks[block]))
      named.graph.add_edge(edge.to);
    for (const formats::Outline::Handler& handler : outline.handlers_of(outline.blocks[block]))
      named.graph.add_edge(handler.to);
    named.labels.emplace_back(outline.id(block));
  }
  return named;
}

formats::NamedGraph graph_of(const std::string& name, const ir::Body& body) {
  formats::NamedGraph named{name, ir::Cfg(body).graph};
  for (BlockId block = 0; block < body.blocks.size(); ++block)
    named.labels.push_back(ir::block_label(body, block));
  return named;
}

// The code is not read, so it may be absent or in any language.
void analyze_outlines(Job& job, const AnalysisKind& kind, formats::Listing& listing) {
  job.announce("reading");
  const Stopwatch stopwatch;
  ParsedInput input(job.request.input, job.request.document, job.options);
  job.warn_of_keys(input.document());
  const std::vector<formats::FunctionSource>& functions = input.document().functions;
  const std::optional<std::uint32_t> only = job.chosen_function(input.document());
  job.response.stats.read = stopwatch.milliseconds();
  formats::Outline outline;
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    if (!functions[i].blocks || (only && i != only)) continue;
    in_function(functions[i].label, [&] {
      outline.read(functions[i], job.options.limits);
      kind.of_graph(listing, graph_of(functions[i].label, outline));
    });
    ++job.response.stats.functions;
    job.response.stats.blocks += outline.blocks.size();
  }
}

void analyze_module(Job& job, const AnalysisKind& kind, formats::Listing& listing) {
  const ir::Module module = job.read_module(true);
  const std::optional<std::uint32_t> only = job.chosen_function(module);
  for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
    if (module.functions[i].import || (only && i != only)) continue;
    const std::string name = module.function_label(i);
    in_function(name, [&] {
      if (kind.of_code != nullptr) return kind.of_code(listing, module, i);
      kind.of_graph(listing, graph_of(name, module.functions[i].body));
    });
  }
}

}  // namespace

void analyze(Job& job) {
  const AnalysisKind& kind =
      *std::find_if(std::begin(kAnalyses), std::end(kAnalyses),
                    [&](const AnalysisKind& row) { return row.name == job.options.show; });
  const Stopwatch stopwatch;
  formats::Listing listing(kind.name, job.options.json, job.options.max_listing_bytes);
  (kind.of_graph != nullptr && !job.has_binary_input() ? analyze_outlines : analyze_module)(job, kind,
                                                                                            listing);
  job.response.output = listing.finish();
  job.response.kind = job.options.json ? OutputKind::Json : OutputKind::Text;
  job.response.stats.write = stopwatch.milliseconds() - job.response.stats.read;
}

}  // namespace reloop::service
