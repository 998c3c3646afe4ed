#include "wasm/write/text_code.h"

#include <algorithm>

#include "ir/cfg.h"
#include "ir/spelling.h"
#include "wasm/write/bodies.h"

namespace reloop::wasm {
namespace {

// Deeper code is not indented further, so that the text grows linearly.
constexpr std::size_t kMaxIndent = 80;

template <class Item>
Identifiers identifiers_of(const std::vector<Item>& items, const IndexSpace* space = nullptr) {
  std::vector<std::string_view> names(items.size());
  for (std::size_t i = 0; i < items.size(); ++i)
    names[space == nullptr ? i : space->number[i]] = items[i].name;
  return Identifiers(names);
}

// Declares the locals in a range, with one list for each run of unnamed ones.
std::vector<std::string> local_lists(const char* keyword, const ir::TypeSpelling& spell,
                                     std::span<const Local> locals, const Identifiers& names,
                                     std::uint32_t first, std::uint32_t end) {
  std::vector<std::string> lists;
  for (std::uint32_t i = first; i < end; ++i) {
    if (i == first || names.is_named(i) || names.is_named(i - 1)) {
      lists.push_back(std::string("(") + keyword + (names.is_named(i) ? " " + names.use(i) : ""));
    } else {
      lists.back().pop_back();
    }
    lists.back().append(" ").append(spell(locals[i].type)).append(")");
  }
  return lists;
}

// Follows the open scopes through a function's instructions.
class OpenScopes {
 public:
  void step(const Instruction& instruction) {
    if (instruction.op == ir::Op::End) open_.pop_back();
    if (opens_scope(instruction.op)) open_.push_back(count_++);
  }
  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  [[nodiscard]] std::uint32_t count() const { return count_; }
  // Scopes are numbered as they open. The function's own is kNone.
  [[nodiscard]] std::uint32_t at(std::uint32_t depth) const {
    return depth < open_.size() ? open_[open_.size() - 1 - depth] : kNone;
  }

 private:
  std::vector<std::uint32_t> open_;
  std::uint32_t count_ = 0;
};

// For each scope, its label, or nothing if no branch goes to it.
std::vector<std::string> scope_labels(const Code& code) {
  std::vector<std::string> labels;
  OpenScopes scopes;
  for (const Instruction& instruction : code.instructions) {
    scopes.step(instruction);
    labels.resize(scopes.count());
    for (const std::uint32_t depth : code.depths_of(instruction)) {
      if (scopes.at(depth) != kNone) labels[scopes.at(depth)] = "$L";
    }
  }
  std::uint32_t next = 0;
  for (std::string& label : labels) {
    if (!label.empty()) label += std::to_string(next++);
  }
  return labels;
}

// Binaryen writes and reads positions in this form too.
std::string comment_on(const ir::Positions& positions, ir::Position position) {
  if (position == ir::Position::None) return ";;@\n";
  const std::string text = positions.spell(position);
  const bool is_plain =
      std::all_of(text.begin(), text.end(), [](char byte) { return byte >= ' ' && byte <= '~'; });
  return ";;@ " + (is_plain ? text : string_literal(text)) + "\n";
}

std::string comment_on(Origin origin, const ir::Body& body,
                       std::span<const std::pair<BlockId, BlockId>> edges) {
  const auto word = [&](BlockId block) {
    const std::string label = ir::block_label(body, block);
    return is_identifier(label) ? label : string_literal(label);
  };
  switch (origin.kind()) {
    case Origin::Kind::Block: return ";; " + word(origin.id()) + ":\n";
    case Origin::Kind::Edge:
      return ";; " + word(edges[origin.id()].first) + " -> " + word(edges[origin.id()].second) + "\n";
    default: return ";; dispatcher\n";
  }
}

}  // namespace

std::vector<std::pair<BlockId, BlockId>> edge_ends(const ir::Body& body) {
  std::vector<std::pair<BlockId, BlockId>> ends;
  for (BlockId from = 0; from < body.blocks.size(); ++from) {
    for (const ir::Edge& edge : body.blocks[from].edges) ends.emplace_back(from, edge.to);
  }
  return ends;
}

CodePrinter::CodePrinter(const ir::Module& module, const Layout& layout, bool shows_hints)
    : module_(module),
      layout_(layout),
      shows_hints_(shows_hints),
      entities_{identifiers_of(module.functions, &layout[ir::EntityKind::Function]),
                identifiers_of(module.tables, &layout[ir::EntityKind::Table]),
                identifiers_of(module.memories, &layout[ir::EntityKind::Memory]),
                identifiers_of(module.globals, &layout[ir::EntityKind::Global]),
                identifiers_of(module.tags, &layout[ir::EntityKind::Tag])},
      elements_(identifiers_of(module.elements)),
      data_(identifiers_of(module.data)) {
  std::vector<std::string_view> names;
  for (const std::uint32_t type : layout.types().items) {
    names.push_back(module.types[type].name);
    fields_.push_back(identifiers_of(module.types[type].fields));
  }
  type_names_ = Identifiers(names);
  for (const std::uint32_t number : layout.types().number)
    types_.words.push_back(number == kNone ? "" : type_names_.use(number));
}

std::string CodePrinter::type_definition(std::uint32_t index) const {
  const ir::DefinedType& type = module_.types[index];
  const std::uint32_t number = layout_.types().number[index];
  std::string shape = std::array{"(func", "(struct", "(array"}[index_of(type.kind)];
  if (type.kind == ir::TypeKind::Function) shape += signature(type.signature);
  for (std::uint32_t i = 0; i < type.fields.size(); ++i) {
    const ir::Field& field = type.fields[i];
    const std::string stored =
        field.is_mutable ? " (mut " + types_(field.type) + ")" : " " + types_(field.type);
    const std::string name = fields_[number].is_named(i) ? " " + fields_[number].use(i) : "";
    if (type.kind == ir::TypeKind::Array) {
      shape += stored;
    } else {
      shape.append(" (field").append(name).append(stored).append(")");
    }
  }
  shape += ")";
  const std::string head = "type " + type_names_.declaration(number) + " ";
  if (type.is_final && type.supertype == kNone) return head + shape;
  return head + (type.is_final ? "(sub final " : "(sub ") +
         (type.supertype == kNone ? "" : types_.words[type.supertype] + " ") + shape + ")";
}

std::string CodePrinter::type_use(std::uint32_t type) const { return " (type " + types_.words[type] + ")"; }

std::string CodePrinter::signature(const ir::Signature& signature) const {
  return types_.list("param", signature.params) + types_.list("result", signature.results);
}

std::string CodePrinter::imported_signature(std::uint32_t function) const {
  const ir::Signature& type = module_.signature(function);
  const std::vector<std::string>& own = module_.functions[function].param_names;
  if (own.empty()) return signature(type);
  std::vector<Local> params;
  params.reserve(own.size());
  for (const ir::Type param : type.params) params.push_back({param, kNone});
  const Identifiers names(std::vector<std::string_view>(own.begin(), own.end()));
  std::string text;
  for (const std::string& list : local_lists("param", types_, params, names, 0, size_of(params)))
    text += " " + list;
  return text + types_.list("result", type.results);
}

std::string CodePrinter::expression(std::span<const ir::Operation> operations) const {
  std::string text;
  for (const ir::Operation& operation : operations) {
    text += " (";
    append_operation(text, operation);
    text += ')';
  }
  return text;
}

// A module's only memory goes without saying.
void CodePrinter::append_memories(std::string& text, const ir::Operation& operation) const {
  if (module_.memories.size() < 2) return;
  operation.for_each_reference([&](ir::Reference reference) {
    if (reference.space == ir::Space::Memory) text += " " + use(ir::EntityKind::Memory, reference.index);
  });
}

void CodePrinter::append_type_immediates(std::string& text, const ir::Operation& operation) const {
  const std::uint32_t type = operation.type_index();
  text += " " + types_.words[type];
  switch (ir::info(operation.op).immediate) {
    case ir::Immediate::Field:
      text += " " + fields_[layout_.types().number[type]].use(operation.field());
      break;
    case ir::Immediate::TypeLength: text += " " + std::to_string(operation.length()); break;
    case ir::Immediate::TypeData: text += " " + data_.use(operation.data()); break;
    case ir::Immediate::TypeElement: text += " " + elements_.use(operation.element()); break;
    case ir::Immediate::TwoTypes: text += " " + types_.words[operation.source()]; break;
    default: break;
  }
}

// Leaves out locals and labels, which belong to a function.
void CodePrinter::append_operation(std::string& text, const ir::Operation& operation) const {
  using ir::Immediate;

  const auto add = [&](const std::string& word) { text.append(" ").append(word); };
  const auto add_table = [&](std::uint32_t table) { add(use(ir::EntityKind::Table, table)); };
  text += ir::info(operation.op).name;
  append_memories(text, operation);
  if (ir::starts_with_type(operation.op)) return append_type_immediates(text, operation);
  switch (ir::info(operation.op).immediate) {
    case Immediate::Function: return add(use(ir::EntityKind::Function, operation.function()));
    case Immediate::Tag: return add(use(ir::EntityKind::Tag, operation.tag()));
    case Immediate::Global: return add(use(ir::EntityKind::Global, operation.global()));
    case Immediate::Table: return add_table(operation.table());
    case Immediate::TwoTables: add_table(operation.table()); return add_table(operation.source());
    case Immediate::ElementTable: add_table(operation.table()); [[fallthrough]];
    case Immediate::Element: return add(elements_.use(operation.element()));
    case Immediate::DataMemory:
    case Immediate::Data: return add(data_.use(operation.data()));
    case Immediate::RefType:
    case Immediate::CastType: return add(types_.immediate(operation));
    case Immediate::Indirect:
      if (module_.tables.size() > 1) add_table(operation.table());
      text += type_use(operation.type_index());
      return;
    default: return ir::append_plain_immediates(text, operation);
  }
}

// The results of a scope or of a typed select.
void CodePrinter::append_types(std::string& text, const ir::Operation& operation) const {
  const ir::Type result = operation.named_type();
  if (const std::optional<std::uint32_t> type = operation.block_type_index())
    text += type_use(*type) + signature(module_.types.signature(*type));
  if (result != ir::Type::Void) text += types_.list("result", {&result, 1});
}

std::string CodePrinter::clause_head(const Clause& clause) const {
  if (clause.tag == ir::kAnyTag) return clause.has_ref ? " (catch_all_ref" : " (catch_all";
  return (clause.has_ref ? " (catch_ref " : " (catch ") + use(ir::EntityKind::Tag, clause.tag);
}

void CodePrinter::append_code(std::string& text, const ir::Body& body, const Code& code,
                              const Identifiers& locals, std::size_t indent, LineInstructions* lines) const {
  const std::vector<std::string> labels = scope_labels(code);
  OpenScopes scopes;
  const auto edges = edge_ends(body);
  Origin origin;
  if (lines != nullptr) lines->assign(std::count(text.begin(), text.end(), '\n'), nullptr);
  for (const Instruction& instruction : code.instructions) {
    const bool closes = instruction.op == ir::Op::End || instruction.op == ir::Op::Else;
    const std::size_t margin = std::min(indent + 2 * (scopes.depth() - (closes ? 1 : 0)), kMaxIndent);
    const bool shows_positions = module_.debugging != ir::Debugging::None;
    const bool is_announced =
        shows_positions ? instruction.origin.position() != origin.position() && !only_nests(instruction.op)
                        : instruction.origin != origin && instruction.origin != Origin();
    if (is_announced) {
      origin = instruction.origin;
      text.append(margin, ' ')
          .append(shows_positions ? comment_on(module_.positions, origin.position())
                                  : comment_on(origin, body, edges));
    }
    if (lines != nullptr) lines->insert(lines->end(), is_announced ? 2 : 1, &instruction);
    text.append(margin, ' ');
    append_operation(text, instruction);

    scopes.step(instruction);
    const ir::Immediate immediate = ir::info(instruction.op).immediate;
    if (immediate == ir::Immediate::Local) text.append(" ").append(locals.use(instruction.local()));
    if (opens_scope(instruction.op) && !labels[scopes.at(0)].empty()) text += " " + labels[scopes.at(0)];
    if (opens_scope(instruction.op) || immediate == ir::Immediate::SelectType)
      append_types(text, instruction);
    const auto label = [&](std::uint32_t level, std::uint32_t depth) {
      return " " + (scopes.at(level) == kNone ? std::to_string(depth) : labels[scopes.at(level)]);
    };
    if (instruction.op == ir::Op::TryTable) {
      for (const Clause& clause : code.clauses_of(instruction))
        text += clause_head(clause) + label(clause.depth + 1, clause.depth) + ")";
    } else {
      for (const std::uint32_t depth : code.depths_of(instruction)) text += label(depth, depth);
    }
    if (shows_hints_ && instruction.is_taken) text += *instruction.is_taken ? "  ;; likely" : "  ;; unlikely";
    text += '\n';
  }
}

std::string CodePrinter::function(std::uint32_t function, const Code& code, std::size_t indent,
                                  LineInstructions* lines) const {
  const ir::Function& source = module_.functions[function];
  const ir::Signature& type = module_.signature(function);
  std::vector<std::string_view> names;
  names.reserve(code.locals.size());
  for (const Local& local : code.locals) names.push_back(local_name(source.body, local));
  const Identifiers locals(names);

  std::string text(indent, ' ');
  text += "(func " + declaration(ir::EntityKind::Function, function) + type_use(source.type);
  for (const std::string& list : local_lists("param", types_, code.locals, locals, 0, size_of(type.params)))
    text += " " + list;
  text += types_.list("result", type.results);
  if (!source.name.empty() && !is_identifier(source.name)) text += "  ;; " + string_literal(source.name);
  text += '\n';
  for (const std::string& list :
       local_lists("local", types_, code.locals, locals, size_of(type.params), size_of(code.locals))) {
    text.append(indent + 2, ' ').append(list).append("\n");
  }
  append_code(text, source.body, code, locals, indent + 2, lines);
  text.append(indent, ' ').append(")\n");
  return text;
}

}  // namespace reloop::wasm
