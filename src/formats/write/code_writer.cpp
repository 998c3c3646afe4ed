#include "formats/write/code_writer.h"

#include <algorithm>
#include <deque>

#include "formats/literals.h"
#include "formats/read/line.h"
#include "formats/read/type_declarations.h"
#include "ir/cfg.h"
#include "ir/spelling.h"
#include "support/bits.h"

namespace reloop::formats {
namespace {

std::string spell_weight(float weight) {
  return ir::spell_constant(ir::Operation::of(ir::Op::F32Const, cast_bits<std::uint32_t>(weight)));
}

// Each SSA value becomes a variable of its own. Numbers are written where they are used.
class BodyWriter {
 public:
  BodyWriter(const Spelling& spelling, const ir::Body& body)
      : spelling_(spelling), body_(body), names_(body.value_count()), made_in_(body.value_count(), kNone) {
    for (BlockId block = 0; block < body.blocks.size(); ++block) name_block(block);
  }

  std::string params(BlockId block) {
    JsonList list;
    for (const ir::Value param : body_.blocks[block].params) list.add(json_string(declaration(param)));
    return list.array();
  }

  std::string blocks() {
    std::string text = "[";
    for (block_ = 0; block_ < body_.blocks.size(); ++block_)
      text.append(block_ == 0 ? "\n    " : ",\n    ").append(block());
    for (const std::string& pad : pads_) text.append(",\n    ").append(pad);
    return text + "\n  ]";
  }

 private:
  void name_block(BlockId block) {
    std::string& label = labels_.emplace_back(ir::block_label(body_, block));
    while (!taken_labels_.add(label)) label += "." + std::to_string(block);
    const bool is_number = is_digits(label) && label.size() < 10 && (label[0] != '0' || label.size() == 1);
    ids_.push_back(is_number ? label : json_string(label));
  }

  // The variable's own name goes to its first value; later ones get a number.
  const std::string& name(ir::Value value) {
    std::string& name = names_[value];
    if (!name.empty()) return name;
    const std::uint32_t variable = body_.is_constant(value) ? kNone : body_[value].variable;
    const std::string_view own = variable == kNone ? std::string_view() : body_.variables[variable].name;
    const bool is_usable = is_plain_word(own) && !ir::find_op(own);
    take_name(name, is_usable ? std::string(own) : "v" + std::to_string(named_));
    return name;
  }

  // `name` must stay where it is.
  void take_name(std::string& name, std::string wanted) {
    name = std::move(wanted);
    while (!taken_names_.add(name)) name += "." + std::to_string(named_);
    ++named_;
  }

  std::string declaration(ir::Value value) {
    return name(value) + ": " + spelling_.types.spell(body_[value].type);
  }

  // A vector or a null has no literal, so each block that uses one makes it.
  std::string operand(ir::Value value) {
    if (!body_.is_constant(value)) return name(value);
    if (ir::is_number(body_[value].type)) return ir::spell_constant(body_[value]);
    if (std::exchange(made_in_[value], block_) != block_)
      code_.add(json_string(name(value) + " = " + spelling_(body_[value])));
    return name(value);
  }

  std::string operands(const ir::ValueList& values) {
    JsonList list;
    for (const ir::Value value : values) list.add(json_string(operand(value)));
    return list.array();
  }

  std::string line(ir::Value value) {
    ir::Operation operation = body_[value];
    if (ir::is_tail_call(operation.op)) operation.op = ir::as_plain_call(operation.op);
    std::string text;
    const std::uint32_t results = body_.result_count(value);
    for (std::uint32_t i = 0; i < results; ++i) {
      const ir::Value result = ir::Body::result(value, i);
      const bool states_type = operation.op == ir::Op::Select || body_[result].type > ir::Type::ExnRef;
      text.append(states_type ? declaration(result) : name(result)).append(i + 1 < results ? ", " : " = ");
    }
    text += spelling_(operation);
    for (const ir::Value argument : body_.operands(value)) text.append(" ").append(operand(argument));
    return json_string(text);
  }

  std::string edge(const ir::Edge& edge, float share = 1) {
    const float weight = edge.weight / share;
    if (edge.args.empty() && edge.weight == 1) return ids_[edge.to];
    JsonList object;
    object.add("to", ids_[edge.to]);
    if (!edge.args.empty()) object.add("args", operands(edge.args));
    if (edge.weight != 1) object.add("weight", spell_weight(weight));
    return object.object();
  }

  void write_switch(const ir::Block& block, JsonList& out) {
    const ir::Value selector = block.operands[0];
    const ir::Op constant = body_[selector].type == ir::Type::I32 ? ir::Op::I32Const : ir::Op::I64Const;
    out.add_string("switch", body_.is_constant(selector) ? spelling_(body_[selector]) : name(selector));
    // Cases that share an edge share its weight.
    std::vector<float> shares(block.edges.size());
    ++shares.back();
    for (const ir::Case& one : block.cases) ++shares[one.edge];
    const bool is_dense = block.cases.empty() || block.cases.back().value + 1 == block.cases.size();
    JsonList cases;
    for (const ir::Case& one : block.cases) {
      const std::string target = edge(block.edges[one.edge], shares[one.edge]);
      is_dense ? cases.add(target)
               : cases.add(ir::spell_constant(ir::Operation::of_bits(constant, one.value)), target);
    }
    out.add("cases", is_dense ? cases.array() : cases.object());
    out.add("default", edge(block.edges.back(), shares.back()));
  }

  void write_throw(ir::Value inst, JsonList& out) {
    if (body_[inst].op == ir::Op::ThrowRef) {
      out.add_string("throw_ref", operand(body_.operands(inst)[0]));
      return;
    }
    std::string text = spelling_.tags.words[body_[inst].tag()];
    for (const ir::Value value : body_.operands(inst)) text.append(" ").append(operand(value));
    out.add_string("throw", text);
  }

  // The types of what a handler catches.
  [[nodiscard]] std::vector<ir::Type> payload_of(std::uint32_t tag, const ir::Edge& handler) const {
    const std::span<const ir::Type> values = spelling_.module.tag_values(tag);
    std::vector<ir::Type> payload(values.begin(), values.end());
    if (body_.takes_exception(handler)) payload.push_back(ir::Type::ExnRef);
    return payload;
  }

  [[nodiscard]] std::size_t place_in_payload(ir::Value caught, std::size_t size) const {
    return std::min<std::size_t>(body_[caught].payload_position(), size - 1);
  }

  // Whether its arguments are as a clause gives them: its own, and then all that it catches, in order.
  [[nodiscard]] bool ends_with_payload(const ir::Edge& handler, std::size_t size) const {
    if (handler.args.size() < size) return false;
    const std::size_t own = handler.args.size() - size;
    for (std::size_t i = 0; i < handler.args.size(); ++i) {
      const ir::Value arg = handler.args[i];
      if (body_.is_caught(arg) ? own + place_in_payload(arg, size) != i : i >= own) return false;
    }
    return true;
  }

  // Makes a block that takes the payload, and goes on with the handler's arguments. Returns its id.
  std::string pad_for(const ir::Edge& handler, std::span<const ir::Type> payload) {
    std::string& label = labels_.emplace_back("catch." + std::to_string(pads_.size()));
    while (!taken_labels_.add(label)) label += ".";
    JsonList params, args, jump;
    const std::size_t first_name = pad_names_.size();
    for (const ir::Type type : payload) {
      take_name(pad_names_.emplace_back(), "caught");
      params.add(json_string(pad_names_.back() + ": " + spelling_.types.spell(type)));
    }
    for (const ir::Value arg : handler.args)
      args.add(json_string(body_.is_caught(arg)
                               ? pad_names_[first_name + place_in_payload(arg, payload.size())]
                               : operand(arg)));
    jump.add("to", ids_[handler.to]).add("args", args.array());
    pads_.push_back(
        JsonList().add_string("id", label).add("params", params.array()).add("goto", jump.object()).object());
    return json_string(label);
  }

  std::string clause(std::uint32_t tag, const ir::Edge& handler) {
    JsonList object;
    if (tag != ir::kAnyTag) object.add_string("tag", spelling_.tags.words[tag]);
    const std::vector<ir::Type> payload = payload_of(tag, handler);
    const bool is_direct = ends_with_payload(handler, payload.size());
    object.add("to", is_direct ? ids_[handler.to] : pad_for(handler, payload));
    if (is_direct && handler.args.size() > payload.size())
      object.add("args", operands({handler.args.begin(), handler.args.end() - payload.size()}));
    if (body_.takes_exception(handler)) object.add("ref", "true");
    if (handler.weight != ir::kColdWeight) object.add("weight", spell_weight(handler.weight));
    return object.object();
  }

  JsonList terminator(const ir::Block& block) {
    JsonList out;
    switch (block.exit) {
      case ir::Exit::Try:
      case ir::Exit::Goto: out.add("goto", edge(block.edges[0])); break;
      case ir::Exit::If:
        out.add_string("if", operand(block.operands[0]));
        out.add("then", edge(block.edges[0]));
        out.add("else", edge(block.edges[1]));
        break;
      case ir::Exit::Switch: write_switch(block, out); break;
      case ir::Exit::Return: out.add("return", operands(block.operands)); break;
      case ir::Exit::TailCall: out.add("tail_call", line(block.code.back())); break;
      case ir::Exit::Throw: write_throw(block.code.back(), out); break;
      case ir::Exit::Unreachable: out.add("unreachable", "true"); break;
    }
    JsonList clauses;
    for (std::uint32_t i = block.first_handler(); i < block.edges.size(); ++i)
      clauses.add(clause(block.tag_of(i), block.edges[i]));
    if (!clauses.empty()) out.add("catch", clauses.array());
    return out;
  }

  void move_to(ir::Position position) {
    if (std::exchange(position_, position) == position) return;
    const bool is_known = position != ir::Position::None;
    code_.add(JsonList()
                  .add("at", is_known ? json_string(spelling_.module.positions.spell(position)) : "null")
                  .object());
  }

  std::string block() {
    const ir::Block& block = body_.blocks[block_];
    JsonList object;
    object.add("id", ids_[block_]);
    if (block_ != 0 && !block.params.empty()) object.add("params", params(block_));
    code_ = {};
    position_ = ir::Position::None;
    ir::Position exit_position = block.position;
    for (const ir::Value value : block.code) {
      if (ir::info(body_[value].op).leaves) {
        exit_position = body_.position(value);
        continue;
      }
      move_to(body_.position(value));
      code_.add(line(value));
    }
    move_to(exit_position);
    const JsonList exit = terminator(block);
    if (!code_.empty()) object.add("code", code_.array());
    return object.add(exit.inside()).object();
  }

  const Spelling& spelling_;
  const ir::Body& body_;
  ir::ValueMap<std::string> names_;
  ir::ValueMap<BlockId> made_in_;
  std::deque<std::string> pad_names_;
  std::uint32_t named_ = 0;
  NameIndex taken_names_;
  NameIndex taken_labels_;
  std::deque<std::string> labels_;
  std::vector<std::string> ids_;  // as JSON
  BlockId block_ = 0;
  JsonList code_;
  ir::Position position_ = ir::Position::None;  // at the end of `code_`
  std::vector<std::string> pads_;               // the blocks that `pad_for` has made
};

}  // namespace

bool is_plain_word(std::string_view name) { return is_variable_name(name) && !name.starts_with('"'); }

TypeMentions::TypeMentions(const ir::Module& module) {
  if (!module.features.has(ir::Feature::Gc)) return;
  NameIndex taken;
  for (std::uint32_t index = 0; index < module.types.size(); ++index) {
    const ir::DefinedType& type = module.types[index];
    const std::uint32_t canonical = module.types.canonical(index);
    owns_name.push_back(canonical == index && is_plain_word(type.name) && !is_reserved_type_name(type.name) &&
                        taken.add(type.name));
    std::string word = canonical != index ? spell.words[canonical]
                       : owns_name.back() ? type.name
                                          : std::to_string(declared.size());
    spell.words.push_back(std::move(word));
    if (canonical == index) declared.push_back(index);
    // A field's declaration has no quotes.
    std::vector<ir::Field> named = module.types[canonical].fields;
    for (ir::Field& field : named) {
      if (!is_plain_word(field.name)) field.name.clear();
    }
    fields.emplace_back(named);
  }
}

void Mentions::choose(const std::vector<std::string_view>& names) {
  NameIndex taken;
  for (const std::string_view name : names) owns_name.push_back(!name.empty() && taken.add(name));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool is_plain = is_plain_word(names[i]);
    std::string word = is_plain ? std::string(names[i]) : quoted_name(names[i]);
    // A word that is a name as it stands, quotes and all, means the thing with that name.
    const bool is_usable = owns_name[i] && (is_plain || taken.find(word) == kNone);
    words.push_back(is_usable ? std::move(word) : std::to_string(i));
  }
}

std::string Spelling::type_immediates(const ir::Operation& operation) const {
  std::string type = " " + types.spell.words[operation.type_index()];
  switch (ir::info(operation.op).immediate) {
    case ir::Immediate::Field:
      return type + " " + types.fields[operation.type_index()].words[operation.field()];
    case ir::Immediate::TypeLength: return type + " " + std::to_string(operation.length());
    case ir::Immediate::TypeData: return type + " " + data.words[operation.data()];
    case ir::Immediate::TypeElement: return type + " " + elements.words[operation.element()];
    case ir::Immediate::TwoTypes: return type + " " + types.spell.words[operation.source()];
    default: return type;
  }
}

std::string Spelling::operator()(const ir::Operation& operation) const {
  using ir::Immediate;
  std::string text(ir::info(operation.op).name);
  const auto mention = [&](const Mentions& kind, std::uint32_t index) {
    text.append(" ").append(kind.words[index]);
  };
  if (ir::starts_with_type(operation.op)) return text + type_immediates(operation);
  operation.for_each_reference([&](ir::Reference reference) {
    if (reference.space == ir::Space::Memory && module.memories.size() > 1)
      mention(memories, reference.index);
  });
  switch (ir::info(operation.op).immediate) {
    case Immediate::RefType:
    case Immediate::CastType: return text + " " + types.spell.immediate(operation);
    case Immediate::Function: mention(functions, operation.function()); break;
    case Immediate::Static:
      mention(statics, operation.static_index());
      if (operation.addend() != 0) text.append("+").append(std::to_string(operation.addend()));
      break;
    case Immediate::Tag: mention(tags, operation.tag()); break;
    case Immediate::Global: mention(globals, operation.global()); break;
    case Immediate::Table: mention(tables, operation.table()); break;
    case Immediate::TwoTables:
      mention(tables, operation.table());
      mention(tables, operation.source());
      break;
    case Immediate::ElementTable: mention(tables, operation.table()); [[fallthrough]];
    case Immediate::Element: mention(elements, operation.element()); break;
    case Immediate::DataMemory:
    case Immediate::Data: mention(data, operation.data()); break;
    case Immediate::Indirect:
      if (operation.table() != 0) mention(tables, operation.table());
      for (const std::uint32_t callee : operation.likely_callees())
        text.append(" likely=").append(functions.words[callee]);
      if (!module.types.is_plain(operation.type_index()))
        return text + " (type " + types.spell.words[operation.type_index()] + ")";
      text += types.spell.list("param", module.types.signature(operation.type_index()).params);
      text += types.spell.list("result", module.types.signature(operation.type_index()).results);
      break;
    default: ir::append_plain_immediates(text, operation);
  }
  return text;
}

std::string Spelling::type_list(std::span<const ir::Type> list, std::span<const std::string> names) const {
  JsonList items;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const std::string name = !names.empty() && is_variable_name(names[i]) ? names[i] + ": " : "";
    items.add(json_string(name + types.spell(list[i])));
  }
  return items.array();
}

void Spelling::add_function_type(JsonList& object, std::uint32_t type) const {
  if (!module.types.is_plain(type)) object.add_string("type", types.spell.words[type]);
}

void write_function_code(const Spelling& spelling, std::uint32_t function, JsonList& object) {
  const ir::Signature& signature = spelling.module.signature(function);
  const ir::Body& body = spelling.module.functions[function].body;
  BodyWriter writer(spelling, body);
  spelling.add_function_type(object, spelling.module.functions[function].type);
  if (!signature.params.empty())
    object.add("params",
               body.blocks.empty()
                   ? spelling.type_list(signature.params, spelling.module.functions[function].param_names)
                   : writer.params(0));
  if (!signature.results.empty()) object.add("results", spelling.type_list(signature.results));
  if (!body.blocks.empty()) object.add("blocks", writer.blocks());
}

}  // namespace reloop::formats
