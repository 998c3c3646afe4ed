// Walks a module's sections, and reads the bodies last, in parallel, when all that they refer to is known.
#include "wasm/read/reader.h"

#include <algorithm>

#include "ir/ssa.h"
#include "support/parallel.h"
#include "support/pattern.h"
#include "support/schedule.h"
#include "wasm/read/body_reader.h"
#include "wasm/read/declaration_reader.h"
#include "wasm/read/hint_reader.h"
#include "wasm/read/line_table_reader.h"

namespace reloop::wasm {
namespace {

// The custom sections that are true only of the bytes that they came with.
constexpr std::string_view kSectionsOfOldBytes[] = {
    // Debug information holds offsets into the code, or names a file that does.
    ".debug_*", ".zdebug_*", ".apple_*", ".gdb_index", ".gnu_debuglink", "external_debug_info",
    "sourceMappingURL",
    // Annotations go by a function's index and an offset in it.
    "metadata.code.*", "code_annotation.*", "binaryen.*", "branchHints", "compilationHints",
    // Bindings go by the indices of functions and types.
    "webidl-bindings", "wasm-interface-types",
    // An identity or a signature would vouch for another file. wasmCloud keeps its signature in the last two.
    "build_id", "signature", "signature_delimiter", "signature_wasmsign", "jwt", "wasmcloud_jwt",
    // Envoy, WasmEdge and WAMR would run this machine code in place of the module's own.
    "precompiled_*", "wasmedge", "aot"};

bool describes_old_bytes(std::string_view name) {
  return std::any_of(std::begin(kSectionsOfOldBytes), std::end(kSectionsOfOldBytes),
                     [&](std::string_view pattern) { return matches_pattern(name, pattern); });
}

class ModuleReader {
 public:
  ModuleReader(std::string_view bytes, std::vector<std::string>& warnings)
      : in_(bytes), warnings_(warnings) {}

  ir::Module read(ReadOptions& options) {
    in_.locating([&] { read_preamble(); });
    while (!in_.at_end()) in_.locating([&] { read_section(); });
    in_.locating([&] { check_counts(); });
    apply_names();
    read_hints();
    read_positions(options);
    read_bodies(options);
    if (options.warns_of_dropped_sections) warn_of_dropped_sections();
    return std::move(module_);
  }

 private:
  struct Dropped {
    std::string_view name;
    bool is_dwarf;  // It is written anew with the line table, as far as that needs it.
  };

  struct Worker {
    BodyReader reader;
    ir::Analyses analyses;
  };

  void read_preamble() {
    const std::string_view preamble = in_.bytes(kPreamble.size());
    if (!has_magic_number(preamble)) fail("this is not a WebAssembly module: the magic number is missing");
    if (preamble[4] != 0 && preamble.ends_with(std::string_view("\1\0", 2)))
      unsupported("the component model (components)");
    if (preamble != kPreamble) fail("unknown version of the binary format");
  }

  void read_section() {
    const auto id = static_cast<Section>(in_.byte());

    if (id > Section::Tag) fail("unknown section " + std::to_string(index_of(id)));
    Cursor content = in_.part();
    if (id == Section::Custom) return read_custom_section(content);

    while (sections_passed_ < kSectionOrder.size() && kSectionOrder[sections_passed_] != id)
      ++sections_passed_;
    if (sections_passed_++ == kSectionOrder.size()) {
      fail("section " + std::to_string(index_of(id)) + " is repeated or out of order");
    }
    previous_ = static_cast<std::uint8_t>(id);
    if (id == Section::Code) {
      code_ = content;
      content.list([&] { bodies_.push_back(content.part()); });
    } else if (id == Section::DataCount) {
      data_count_ = content.u32();
    } else {
      read_declarations(id, content, module_);
    }
    content.finish("section");
  }

  void read_custom_section(Cursor& content) {
    const std::string_view name = content.name();
    if (name == "linking" || name.starts_with("reloc.")) {
      fail("this is an object file with relocations (it has a " + quote(name) + " section); link it first");
    }
    if (name == "name") {
      name_sections_.push_back(content);
      previous_ = UINT8_MAX;  // the writer puts it last, and what follows it must go on following it
    } else if (name == kBranchHintSection) {
      hint_section_ = content;
    } else if (describes_old_bytes(name)) {
      dropped_.push_back({name, debug_.add(name, content.bytes(content.remaining()))});
    } else {
      module_.custom_sections.push_back(
          {std::string(name), std::string(content.bytes(content.remaining())), previous_});
    }
  }

  void check_counts() const {
    const auto check = [](std::size_t declared, std::size_t present, const char* things) {
      if (declared == present) return;
      fail("the module declares " + std::to_string(declared) + " " + things + ", and has " +
           std::to_string(present));
    };
    check(std::count_if(module_.functions.begin(), module_.functions.end(),
                        [](const ir::Function& function) { return !function.import; }),
          bodies_.size(), "function bodies");
    if (data_count_) check(*data_count_, module_.data.size(), "data segments");
  }

  // A mistake in a custom section does not make a module invalid.
  void apply_names() {
    local_names_.resize(module_.functions.size());
    for (const Cursor& section : name_sections_) {
      for (const Error& mistake : mistakes_of([&] { read_names(section, module_, local_names_); }))
        warnings_.push_back("dropped the rest of a malformed name section: " + mistake.message());
    }
  }

  void read_hints() {
    hints_.resize(module_.functions.size());
    if (!hint_section_) return;
    if (const auto error =
            catch_failure([&] { hints_ = read_branch_hints(*hint_section_, hints_.size()); })) {
      warnings_.push_back("dropped the malformed section " + quote(kBranchHintSection) + ": " +
                          error->message());
    }
  }

  void read_positions(ReadOptions& options) {
    ir::MarkedOffsets read;
    if (options.reads_line_table && !debug_.line.empty()) {
      const DebugInfo info = read_debug_info(debug_);
      const std::vector<Error> damage = mistakes_of([&] { read = read_line_table(debug_, info, code_); });
      module_.has_line_table = damage.empty();
      if (!damage.empty())
        warnings_.push_back("dropped the damaged line table '.debug_line': " + damage[0].message());
      if (damage.empty() && !info.beyond_lines.empty() && options.warns_of_dropped_sections)
        warnings_.push_back("kept the source lines, but dropped the " + info.beyond_lines +
                            " that '.debug_info' describes");
      std::erase_if(dropped_, [&](Dropped section) {
        return damage.empty() ? section.is_dwarf : section.name == ".debug_line";
      });
    }
    if (options.source_map) {
      read = std::move(*options.source_map);
      std::erase_if(dropped_, [](Dropped section) { return section.name == "sourceMappingURL"; });
    }
    module_.positions = std::move(read.positions);
    marks_ = std::move(read.marks);
  }

  // A mark on the body's length counts, and one in an earlier function does not.
  [[nodiscard]] std::span<const ir::Mark> marks_of(std::uint32_t body) const {
    const auto first_from = [&](std::size_t offset) {
      return std::partition_point(marks_.begin(), marks_.end(),
                                  [&](ir::Mark mark) { return mark.offset < offset; }) -
             marks_.begin();
    };
    const auto end_of = [](const Cursor& part) { return part.offset() + part.remaining(); };
    const auto first = first_from(body == 0 ? 0 : end_of(bodies_[body - 1]));
    return std::span(marks_).subspan(first, first_from(end_of(bodies_[body])) - first);
  }

  void warn_of_dropped_sections() {
    std::string names;
    for (const Dropped& section : dropped_) {
      names += (names.empty() ? "" : ", ") + quote(section.name);
      if (section.name == "sourceMappingURL")
        names += " (--input-source-map and --output-source-map rewrite the map)";
    }
    if (!names.empty())
      warnings_.push_back(
          "dropped the custom sections that describe the input's bytes, which rewriting changes: " + names);
  }

  void read_bodies(const ReadOptions& options) {
    const BodyContext context{declared_functions(module_), data_count_.has_value(), options.keep_variables};
    const std::uint32_t imported = size_of(module_.functions) - size_of(bodies_);
    ir::Census* const census = options.census != nullptr ? &options.census->emplace(module_) : nullptr;
    for (std::uint32_t function = 0; census != nullptr && function < imported; ++function)
      census->add(module_, function);
    const std::vector<std::uint32_t> order =
        large_jobs_first(size_of(bodies_), [&](std::uint32_t i) { return bodies_[i].remaining(); });
    parallel_for(
        order.size(), options.jobs, [&] { return Worker{BodyReader(module_, context), {}}; },
        [&](Worker& worker, std::size_t job) {
          BodyReader& reader = worker.reader;
          const std::uint32_t function = imported + order[job];
          in_function(module_.function_label(function), [&] {
            ir::Body& body = reader.read(bodies_[order[job]], module_.signature(function),
                                         local_names_[function], hints_[function], marks_of(order[job]));
            module_.functions[function].has_older_exceptions = reader.saw_older_exceptions();
            module_.functions[function].body =
                options.keep_variables ? std::exchange(body, {})
                                       : ir::take_as_ssa(body, worker.analyses, options.max_merges);
          });
          if (census != nullptr) census->add(module_, function);
        });
  }

  Cursor in_;
  std::vector<std::string>& warnings_;
  ir::Module module_;
  std::size_t sections_passed_ = 0;  // in kSectionOrder
  std::uint8_t previous_ = 0;        // as ir::CustomSection::after
  std::optional<std::uint32_t> data_count_;
  std::vector<Cursor> bodies_;
  std::vector<Cursor> name_sections_;
  std::vector<NameList> local_names_;
  std::optional<Cursor> hint_section_;
  std::vector<BranchHints> hints_;
  Cursor code_{""};
  DebugSections debug_;
  std::vector<ir::Mark> marks_;
  std::vector<Dropped> dropped_;
};

}  // namespace

ir::Module read_module(std::string_view bytes, ReadOptions options, std::vector<std::string>& warnings) {
  return ModuleReader(bytes, warnings).read(options);
}

}  // namespace reloop::wasm
