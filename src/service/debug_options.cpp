#include "service/debug_options.h"

#include <algorithm>
#include <cctype>

#include "formats/write/source_map.h"
#include "support/bits.h"
#include "support/pattern.h"
#include "support/utf8.h"

namespace reloop::service {
namespace {

// Branch hints are not among a module's custom sections: the writer makes them from the weights.
constexpr std::string_view kSectionsForLoaders[] = {
    // Dynamic linking, components and wasm-bindgen.
    "dylink", "dylink.0", "component-type*", "__wasm_bindgen_unstable",
    // Hosts that refuse a module without its interface: Stellar and the Internet Computer.
    "contractenvmetav0", "contractspecv0", "icp:*"};

void check_map_url(const Options& options) {
  if (options.source_map_url && !options.source_map)
    fail("--output-source-map-url needs --output-source-map");
  if (options.source_map_url && !is_utf8(*options.source_map_url))
    fail("--output-source-map-url is not valid UTF-8");
}

void check_debug_options(const Job& job) {
  const Options& options = job.options;
  if (options.debug && options.strip)
    fail("-g writes the debug information that --strip leaves out; give one of them");
  check_map_url(options);
  if (options.source_map && !options.emit.empty() && options.emit != "wasm")
    fail("a source map describes a binary module, so --output-source-map does not go with --emit " +
         options.emit);
  if (options.input_source_map && !job.has_binary_input())
    fail("--input-source-map is for a .wasm; CFG JSON has its positions in its code");
}

// The last part of the path, as a relative URL.
std::string url_of_file(std::string_view path) {
  std::string url;
  for (const char byte : path.substr(path.rfind('/') + 1)) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_plain =
        code < 0x80 &&
        (std::isalnum(code) != 0 || std::string_view("-._~+@=,()").find(byte) != std::string_view::npos);
    url += is_plain ? std::string(1, byte) : "%" + hex_digits(code);
  }
  return url;
}

}  // namespace

void choose_debugging(Job& job, ir::Module& module) {
  check_debug_options(job);
  const Options& options = job.options;
  std::vector<std::string>& warnings = job.response.warnings;
  const bool is_text = options.emit == "wat" || options.emit == "cfg";
  if (module.has_line_table && options.emit == "wat" && !options.debug && !options.strip)
    warnings.emplace_back("the text format leaves out the line table; -g shows its positions as comments");
  module.has_line_table = !is_text && !options.strip && (options.debug || module.has_line_table);
  const bool shows_positions = module.has_line_table || options.debug || options.source_map;
  if (options.keeps_named_locals()) {
    module.debugging = ir::Debugging::Steps;
  } else if (shows_positions && !module.positions.empty()) {
    module.debugging = ir::Debugging::Positions;
  }
  if (options.source_map && module.positions.empty())
    warnings.emplace_back("the input has no positions, so the source map is empty");
  if (options.input_source_map && !options.source_map && !options.debug && !options.strip &&
      options.emit != "cfg")
    warnings.emplace_back("no source map is written for the new code; add --output-source-map FILE");
}

void strip(ir::Module& module) {
  const auto drop_names = [](auto& things) {
    for (auto& thing : things) thing.name.clear();
  };
  module.name.clear();
  drop_names(module.functions);
  drop_names(module.tables);
  drop_names(module.memories);
  drop_names(module.globals);
  drop_names(module.tags);
  drop_names(module.elements);
  drop_names(module.data);
  for (ir::Function& function : module.functions) {
    function.param_names.clear();
    drop_names(function.body.variables);
    if (module.debugging == ir::Debugging::None)
      function.body.map_positions([](ir::Position) { return ir::Position::None; });
  }
  std::erase_if(module.custom_sections, [](const ir::CustomSection& section) {
    return std::none_of(std::begin(kSectionsForLoaders), std::end(kSectionsForLoaders),
                        [&](std::string_view pattern) { return matches_pattern(section.name, pattern); });
  });
}

void link_source_map(const Options& options, ir::Module& module) {
  if (!options.source_map || (options.strip && !options.source_map_url)) return;
  module.source_map_url = options.source_map_url.value_or(url_of_file(*options.source_map));
  std::erase_if(module.custom_sections,
                [](const ir::CustomSection& section) { return section.name == "sourceMappingURL"; });
}

void check_js_map_options(const Options& options) {
  check_map_url(options);
  if (options.source_map && options.emit != "js") fail("in `structure`, --output-source-map needs --emit js");
}

std::string js_map_comment(const Options& options) {
  std::string comment = "//# sourceMappingURL=";
  // A space or a quote would end the address, a line break the comment, and `</script` a page's script.
  for (const char byte : options.source_map_url.value_or(url_of_file(*options.source_map))) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_plain = code > ' ' && code < 0x7f && byte != '"' && byte != '\'' && byte != '<';
    comment += is_plain ? std::string(1, byte) : "%" + hex_digits(code);
  }
  return comment + "\n";
}

std::string source_map_of(const ir::Positions& positions, std::span<const ir::Mark> marks) {
  formats::SourceMapWriter map(positions);
  for (const ir::Mark& mark : marks) map.add(0, mark.offset, mark.position);
  return map.json();
}

}  // namespace reloop::service
