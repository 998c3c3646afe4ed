#include "service/options.h"

#include <algorithm>
#include <cmath>

#include "formats/literals.h"
#include "formats/read/line.h"
#include "support/bits.h"

namespace reloop::service {
namespace {

using Text = std::string_view;

std::uint32_t count_in(Text text) {
  const std::optional<formats::Integer> number = formats::parse_integer(text);
  if (!number || number->negative || number->magnitude > UINT32_MAX) {
    fail("expected an integer from 0 to 4294967295, not " + quote(text));
  }
  return static_cast<std::uint32_t>(number->magnitude);
}

unsigned jobs_in(Text text) {
  constexpr unsigned kMostThreads = 1024;
  return std::min(count_in(text), kMostThreads);
}

float fraction_in(Text text) {
  const std::optional<std::uint64_t> parsed = formats::parse_number(text, ir::Type::F32);
  const auto number = cast_bits<float>(static_cast<std::uint32_t>(parsed.value_or(0)));
  if (!parsed || !std::isfinite(number) || number < 0)
    fail("expected a number that is 0 or more, not " + quote(text));
  return number;
}

std::vector<std::string> words_in(Text text) {
  std::vector<Text> words;
  formats::split_words(text, words);
  return {words.begin(), words.end()};
}

std::vector<std::string> passes_in(Text text) {
  std::vector<std::string> names = words_in(text);
  for (const std::string& name : names) passes::pass_named(name);
  return names;
}

// These may be lowering passes too.
std::vector<std::string> watched_passes_in(Text text) {
  std::vector<std::string> names = words_in(text);
  const std::span<const passes::Pass> lowering = passes::lowering_passes();
  for (const std::string& name : names) {
    const auto has_name = [&](const passes::Pass& pass) { return pass.name == name; };
    if (std::none_of(lowering.begin(), lowering.end(), has_name)) passes::pass_named(name);
  }
  return names;
}

void set_level(Options& options, Text level) {
  options.pipeline.level = level == "0" ? 0 : level == "2" || level == "3" ? 2 : 1;
  options.pipeline.counts_raw_bytes = level == "z";
}

Irreducible strategy_in(Text text) {
  return text == "auto" ? Irreducible::Auto : text == "split" ? Irreducible::Split : Irreducible::Dispatch;
}

constexpr Text kStructuring = "compile structure";

constexpr Option kOptions[] = {
    {"emit", "compile", "wasm|wat|cfg|object",
     "a binary module (the default), the text format, CFG JSON, or an object for wasm-ld",
     [](Options& o, Text v) { o.emit = v; }},
    {"emit", "structure", "plan|shapes|js|dot",
     "the plan as JSON (the default), a tree of shapes, JavaScript, or Graphviz",
     [](Options& o, Text v) { o.emit = v; }},
    {"async", "structure", "PATTERN",
     "in JavaScript, make the functions whose name matches async; * stands for any text. It may be repeated",
     [](Options& o, Text v) { o.async_functions.emplace_back(v); }, /*may_repeat=*/true},
    {"generator", "structure", "PATTERN", "the same for generators",
     [](Options& o, Text v) { o.generators.emplace_back(v); }, /*may_repeat=*/true},
    {"block-ids", "structure", "", "in JavaScript, put each block's id in a comment before its text",
     [](Options& o, Text v) { o.block_ids = v == "true"; }},
    {"show", "analyze", "order|dominators|loops|liveness|reaching|available",
     "the analysis; loops by default. The first three need no code", [](Options& o, Text v) { o.show = v; }},
    {"json", "analyze", "", "write JSON instead of text", [](Options& o, Text v) { o.json = v == "true"; }},
    {"O", "", "0|1|2|3|s|z",
     "0: no passes; 1 or s: the smallest download (the default); z: the fewest bytes; 2 or 3: speed too",
     set_level},
    {"passes", "", "A,B", "run exactly these passes, in this order",
     [](Options& o, Text v) { o.pipeline.passes = passes_in(v); }},
    {"remove-unused-imports", "compile", "",
     "also remove the imports that nothing uses; some hosts bind them by position",
     [](Options& o, Text v) { o.pipeline.removes_unused_imports = v == "true"; }},
    {"enable", "compile", "A,B", "let the output use these features too, such as sign-ext or tail-call",
     [](Options& o, Text v) { o.enabled |= features_named(words_in(v)); }},
    {"disable", "compile", "A,B", "keep these features out of the output, and refuse an input that needs one",
     [](Options& o, Text v) { o.disabled |= features_named(words_in(v)); }},
    {"stack-size", "compile", "N",
     "bytes of memory for a module's stack slots; 65536 more than the largest frame",
     [](Options& o, Text v) { o.pipeline.layout.stack_size = count_in(v); }},
    {"skip-passes", "", "A,B", "run the level's passes without these",
     [](Options& o, Text v) { o.pipeline.skipped_passes = passes_in(v); }},
    {"no-inline", "", "PATTERN",
     "keep the calls to functions whose name matches; * stands for any text. It may be repeated",
     [](Options& o, Text v) { o.pipeline.no_inline.emplace_back(v); }, /*may_repeat=*/true},
    {"algorithm", kStructuring, "linear|classic",
     "dominators and loops (the default), or the Relooper's floods",
     [](Options& o, Text v) { o.engine.algorithm = v == "linear" ? Algorithm::Linear : Algorithm::Classic; }},
    {"irreducible", kStructuring, "auto|dispatch|split",
     "for a loop with several entries: choose by cost (the default), use a label variable, or copy blocks",
     [](Options& o, Text v) { o.engine.irreducible = strategy_in(v); }},
    {"function", "", "NAME", "show only this function, by name or position, in text outputs and remarks",
     [](Options& o, Text v) { o.function = v; }},
    {"jobs", "", "N", "threads; all cores by default. The output is the same for every N",
     [](Options& o, Text v) { o.pipeline.jobs = jobs_in(v); }},
    {"stats", "", "", "print counts and times as JSON, as the last line of standard error",
     [](Options& o, Text v) { o.stats = v == "true"; }},
    {"print-after", "compile", "A,B",
     "print the module as CFG JSON to standard error after each run of these passes",
     [](Options& o, Text v) { o.print_after = watched_passes_in(v); }},
    {"remarks", "compile", "", "say on standard error what the passes did to each loop and call, or why not",
     [](Options& o, Text v) { o.pipeline.remarks = v == "true"; }},
    {"verify-each", "", "", "check the code after reading and after each pass, and each plan of `structure`",
     [](Options& o, Text v) { o.pipeline.verify_each = v == "true"; }},
    {"instrument", "compile", "", "count how often each branch goes each way, for --profile",
     [](Options& o, Text v) { o.instrument = v == "true"; }},
    {"profile", "compile", "FILE",
     "take the edges' weights from a run of this input, built with --instrument",
     [](Options& o, Text v) { o.profile = v; }},
    {"g", "compile", "",
     "write the positions as DWARF; at -O0, also give each named variable a local of its own",
     [](Options& o, Text v) { o.debug = v == "true"; }},
    {"output-source-map", kStructuring, "FILE", "write the positions as a source map",
     [](Options& o, Text v) { o.source_map = v; }},
    {"output-source-map-url", kStructuring, "URL",
     "where the output says that its source map is; the name of that file by default",
     [](Options& o, Text v) { o.source_map_url = v; }},
    {"input-source-map", "compile", "FILE", "take the positions of a .wasm from its source map",
     [](Options& o, Text v) { o.input_source_map = v; }},
    {"strip", "compile", "",
     "leave out names, positions, and the custom sections that no engine or loader needs",
     [](Options& o, Text v) { o.strip = v == "true"; }},
    {"growth-budget", kStructuring, "FRACTION",
     "how much copies, tests and joined tables may grow a function; 0, or 0.25 at -O2",
     [](Options& o, Text v) { o.growth_budget = fraction_in(v); }},
    {"dead-end-budget", kStructuring, "FRACTION",
     "how much copies of one shared dead end may grow a function; 0",
     [](Options& o, Text v) { o.engine.dead_end_budget = fraction_in(v); }},
    {"max-copied-blocks", kStructuring, "N", "limit on the copies in one function; 1000000",
     [](Options& o, Text v) { o.engine.max_copied_blocks = count_in(v); }},
    {"max-classic-blocks", kStructuring, "N", "limit on a function's blocks for `classic`; 20000",
     [](Options& o, Text v) { o.engine.max_classic_blocks = count_in(v); }},
    {"max-input-bytes", "", "N", "limit on the size of the input; 500000000",
     [](Options& o, Text v) { o.max_input_bytes = count_in(v); }},
    {"max-depth", "", "N", "limit on the nesting of JSON; 64",
     [](Options& o, Text v) { o.max_depth = count_in(v); }},
    {"max-blocks", "", "N", "limit on a function's blocks in CFG JSON; 4000000",
     [](Options& o, Text v) { o.limits.max_blocks = count_in(v); }},
    {"max-edges", "", "N", "limit on a function's edges in CFG JSON; 10000000",
     [](Options& o, Text v) { o.limits.max_edges = count_in(v); }},
    {"max-lines", "compile analyze", "N", "limit on a function's lines of code in CFG JSON; 7654321",
     [](Options& o, Text v) { o.limits.max_lines = count_in(v); }},
    {"max-merges", kStructuring, "N",
     "limit on the places where a function's variables meet, beyond 16 an instruction; 10000000",
     [](Options& o, Text v) { o.max_merges = count_in(v); }},
    {"max-listing-bytes", "analyze", "N", "limit on the size of the output; 536870912",
     [](Options& o, Text v) { o.max_listing_bytes = count_in(v); }},
};

}  // namespace

ir::Features features_named(std::span<const std::string> names) {
  ir::Features features;
  for (const std::string& name : names) {
    if (const std::optional<ir::Feature> feature = ir::find_feature(name)) {
      features.add(*feature);
      continue;
    }
    std::string cause = "unknown feature " + quote(name) + "; the features are";
    for (const Text known : ir::feature_names())
      cause.append(cause.ends_with(" are") ? " " : ", ").append(known);
    throw Failure(Error{.cause = cause,
                        .word = name,
                        .suggestion = std::string(formats::nearest(name, ir::feature_names()))});
  }
  return features;
}

EngineOptions Options::engine_options() const {
  constexpr float kBudgetForSpeed = 0.25F;
  EngineOptions all = engine;
  all.growth_budget = growth_budget.value_or(pipeline.level >= 2 ? kBudgetForSpeed : 0);
  return all;
}

bool Option::belongs_to(std::string_view command) const {
  return commands.empty() || commands.find(command) != Text::npos;
}

std::vector<std::string_view> Option::choices() const {
  std::vector<Text> all;
  if (value.find('|') == Text::npos) return all;
  for (std::size_t start = 0; start < value.size(); start += all.back().size() + 1) {
    all.push_back(value.substr(start, value.find('|', start) - start));
  }
  return all;
}

void Option::apply(Options& options, std::string_view text) const {
  const auto check_and_set = [&] {
    const std::vector<Text> allowed = value.empty() ? std::vector<Text>{"true", "false"} : choices();
    if (!allowed.empty() && std::find(allowed.begin(), allowed.end(), text) == allowed.end()) {
      throw Failure(Error{
          .cause = "expected " + std::string(value.empty() ? "true|false" : value) + ", not " + quote(text),
          .suggestion = std::string(formats::nearest(text, allowed))});
    }
    set(options, text);
  };
  amend_mistakes(check_and_set, [&](Error& mistake) {
    mistake.cause.insert(0, (name.size() == 1 ? "-" : "--") + std::string(name) + ": ");
  });
}

std::span<const Option> all_options() { return kOptions; }

}  // namespace reloop::service
