// `reloop structure`: the engine on a document's bare graphs. A binary module becomes such a document first.
#include <algorithm>

#include "formats/read/each_function.h"
#include "formats/write/cfg_writer.h"
#include "formats/write/js_source_map.h"
#include "formats/write/structured.h"
#include "service/debug_options.h"
#include "service/job.h"
#include "support/pattern.h"
#include "support/stopwatch.h"

namespace reloop::service {
namespace {

struct Structurer {
  Engine engine;
  formats::Outline outline;
  Graph graph;
  Plan plan;
};

struct StructuredText {
  std::string text;
  std::vector<formats::JsOutput::Mark> marks;  // for a source map
  Stats stats;
  std::optional<Error> warning;
};

// What the output of each function needs to know about the whole input.
struct InputKind {
  bool is_binary;
  bool has_several_functions;
  const formats::JsTags* tags = nullptr;  // if the text may be JavaScript
};

// A block that was added for an edge goes by the id of that edge's source.
std::string_view id_of(const Structurer& own, BlockId block) {
  if (block < own.outline.blocks.size()) return own.outline.id(block);
  const std::span<const Graph::Edge> edges = own.graph.edges();
  return own.outline.id(std::find_if(edges.begin(), edges.end(), [&](const Graph::Edge& edge) {
                          return edge.to == block;
                        })->from);
}

void write_javascript(const Structurer& own, const formats::FunctionSource& source, std::uint32_t position,
                      InputKind input, const Options& options, StructuredText& result) {
  if (!input.is_binary) result.warning = formats::find_foreign_text(own.outline);
  if (result.warning) result.warning->function = source.label;
  const std::unique_ptr<formats::JsText> text = input.is_binary || result.warning
                                                    ? formats::js_sketch(own.outline)
                                                    : formats::js_code(source, own.outline, *input.tags);
  const auto is_among = [&](const std::vector<std::string>& patterns) {
    return std::any_of(patterns.begin(), patterns.end(),
                       [&](const std::string& pattern) { return matches_pattern(source.label, pattern); });
  };
  const formats::JsFunction function{source.label,
                                     position,
                                     is_among(options.async_functions),
                                     is_among(options.generators),
                                     options.block_ids,
                                     options.source_map.has_value()};
  formats::JsOutput output = formats::write_js(function, *text, own.outline, own.graph, own.plan);
  result.text = std::move(output.text);
  result.marks = std::move(output.marks);
}

StructuredText structure_function(Structurer& own, const formats::FunctionSource& source,
                                  std::uint32_t position, InputKind input, const Options& options) {
  StructuredText result;
  Stats& stats = result.stats;
  const Stopwatch reading;
  own.outline.read(source, options.limits);
  formats::make_graph(source, own.outline, own.graph);
  if (options.emit == "js") formats::cover_arguments(source, own.outline, own.graph);
  stats.read = reading.milliseconds();

  const Stopwatch structuring;
  std::optional<Error> error = own.engine.structure(own.graph, own.plan);
  stats.structure = structuring.milliseconds();
  if (error && error->block) error->block = id_of(own, static_cast<BlockId>(std::stoul(*error->block)));
  // The buffers of a huge function are as large as its text will be, and need not be there at the same time.
  constexpr std::size_t kHugeFunction = 100'000;
  if (own.graph.blocks().size() > kHugeFunction) own.engine = Engine(options.engine_options());
  if (!error && options.pipeline.verify_each) error = check_plan(own.graph, own.plan);
  if (error) throw Failure(std::move(*error));

  const Stopwatch writing;
  if (options.emit == "js") {
    write_javascript(own, source, position, input, options, result);
  } else if (options.emit == "shapes") {
    result.text =
        formats::write_shapes(source, own.outline, structure::explain(own.graph, options.engine_options()));
  } else if (options.emit == "dot") {
    result.text =
        formats::write_dot(source, own.outline, structure::explain(own.graph, options.engine_options()),
                           input.has_several_functions ? std::optional(position) : std::nullopt);
  } else {
    result.text = formats::write_plan(source, own.outline, own.graph, own.plan);
  }
  stats.write = writing.milliseconds();
  stats.blocks = own.outline.blocks.size();
  stats.dispatchers = own.plan.dispatchers;
  stats.copied_blocks = own.plan.copied_blocks;
  return result;
}

// Leaves the marks' offsets counted from the start of the whole.
void join_texts(std::vector<StructuredText>& parts, bool is_plan, Response& response) {
  Stats& total = response.stats;
  for (StructuredText& part : parts) {
    if (part.text.empty()) continue;
    const std::size_t size = part.text.size();
    if (total.functions++ == 0) {
      response.output = std::move(part.text);  // it may be huge, and is often the only one
    } else {
      response.output.append(is_plan ? ",\n" : "\n").append(std::exchange(part.text, {}));
    }
    for (formats::JsOutput::Mark& mark : part.marks) mark.offset += response.output.size() - size;
    total.blocks += part.stats.blocks;
    total.dispatchers += part.stats.dispatchers;
    total.copied_blocks += part.stats.copied_blocks;
    total.read += part.stats.read;
    total.structure += part.stats.structure;
    total.write += part.stats.write;
  }
  if (is_plan) response.output.insert(0, "{\"version\": 1, \"functions\": [\n").append("\n]}\n");
  response.kind = is_plan ? OutputKind::Json : OutputKind::Text;
}

// Puts `declarations` before the functions, and adds their source map if that is asked for.
void finish_javascript(Job& job, const std::string& declarations, const std::vector<StructuredText>& parts) {
  Response& response = job.response;
  response.output.insert(0, declarations);
  if (!job.options.source_map) return;
  std::vector<formats::JsOutput::Mark> marks;
  for (const StructuredText& part : parts) marks.insert(marks.end(), part.marks.begin(), part.marks.end());
  for (formats::JsOutput::Mark& mark : marks) mark.offset += declarations.size();
  if (std::none_of(marks.begin(), marks.end(),
                   [](const formats::JsOutput::Mark& mark) { return static_cast<bool>(mark.at); }))
    response.warnings.emplace_back("the input has no positions, so the source map is empty");
  response.source_map = formats::js_source_map(response.output, marks);
  response.output += js_map_comment(job.options);
}

}  // namespace

void structure_graphs(Job& job) {
  const Options& options = job.options;
  check_js_map_options(options);
  job.announce("reading");
  const Stopwatch stopwatch;
  std::string listing;
  std::vector<std::string> binary_labels;
  if (job.has_binary_input()) {
    const ir::Module module = job.read_module();
    const std::optional<std::uint32_t> only = job.chosen_function(module);
    listing = formats::write_cfg(module, options.pipeline.jobs, only);
    for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
      if (!only || i == only) binary_labels.push_back(module.function_label(i));
    }
  }
  ParsedInput input(job.has_binary_input() ? std::string_view(listing) : job.request.input,
                    job.request.document, options);
  formats::Document& document = input.document();
  job.warn_of_keys(document);
  for (std::size_t i = 0; i < binary_labels.size(); ++i)
    document.functions[i].label = std::move(binary_labels[i]);
  const std::optional<std::uint32_t> only =
      job.has_binary_input() ? std::nullopt : job.chosen_function(document);
  job.response.stats = {.read = stopwatch.milliseconds()};

  job.announce("structuring");
  const auto has_blocks = [](const formats::FunctionSource& function) {
    return static_cast<bool>(function.blocks);
  };
  std::optional<formats::JsTags> tags;
  if (options.emit == "js" && !job.has_binary_input()) tags.emplace(document);
  const InputKind kind{
      job.has_binary_input(),
      !only && std::count_if(document.functions.begin(), document.functions.end(), has_blocks) > 1,
      tags ? &*tags : nullptr};
  std::vector<StructuredText> parts(document.functions.size());
  formats::for_each_function(
      document, options.pipeline.jobs, [&] { return Structurer{Engine(options.engine_options())}; },
      [&](Structurer& own, std::uint32_t i) {
        if (!only || i == only) parts[i] = structure_function(own, document.functions[i], i, kind, options);
      });
  join_texts(parts, options.emit.empty() || options.emit == "plan", job.response);
  if (options.emit == "js") finish_javascript(job, tags ? tags->declarations() : "", parts);
  if (options.emit == "dot" && kind.has_several_functions)
    job.response.output.insert(0, "digraph {\n").append("}\n");
  std::vector<Error> warnings;
  for (StructuredText& part : parts) {
    if (part.warning && warnings.size() < formats::Mistakes::kMost)
      warnings.push_back(std::move(*part.warning));
  }
  job.warn(std::move(warnings));
}

}  // namespace reloop::service
