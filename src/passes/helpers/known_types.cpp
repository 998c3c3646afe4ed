#include "passes/helpers/known_types.h"

namespace reloop::passes {

Type meet(const ir::TypeStore& types, Type a, Type b) {
  Type heap = types.bottom_of(a);
  if (types.is_subtype(a, ir::nullable(b))) {
    heap = a;
  } else if (types.is_subtype(b, ir::nullable(a))) {
    heap = b;
  }
  return ir::is_non_null(a) || ir::is_non_null(b) ? ir::non_null(heap) : heap;
}

KnownTypes::KnownTypes(const FunctionContext& context)
    : context_(context),
      types_(context.module.types),
      body_(context.body),
      cfg_(context.analyses.cfg()),
      preorder_(context.analyses.preorder()),
      values_(body_.value_count()) {
  for (BlockId id = 1; id < body_.blocks.size(); ++id) {
    const ir::ValueList& params = body_.blocks[id].params;
    for (std::uint32_t i = 0; i < params.size(); ++i) values_[params[i]] = {.block = id, .position = i};
  }
}

void KnownTypes::enter(BlockId block) {
  block_ = block;
  const std::span<const ir::EdgeRef> incoming = cfg_.incoming[block];
  if (incoming.size() != 1 || body_.blocks[incoming[0].from].exit != ir::Exit::If) return;
  Value test = context_.edit.resolve(body_.blocks[incoming[0].from].operands[0]);
  bool holds = incoming[0].index == 0;
  // `constants` leaves no longer chain of negations.
  for (int step = 0; step < 2 && body_[test].op == Op::I32Eqz; ++step) {
    test = body_.operands(test)[0];
    holds = !holds;
  }
  if (body_[test].op == Op::RefIsNull || body_[test].op == Op::RefTest) learn_test(test, holds);
}

void KnownTypes::learn_test(Value test, bool holds) {
  const Value reference = body_.operands(test)[0];
  const Type declared = body_[reference].type;
  const Type tested = body_[test].op == Op::RefTest ? body_[test].named_type() : types_.bottom_of(declared);
  if (holds) {
    learn(reference, tested);
  } else if (!ir::is_non_null(tested)) {
    learn(reference, ir::non_null(declared));
  }
}

void KnownTypes::pass(Value inst) {
  if (is_cast(body_[inst].op)) {
    const Value reference = body_.operands(inst)[0];
    values_[inst].origin = origin(reference);
    learn(reference, body_[inst].type, body_[inst].op == Op::RefCast ? inst : Value::None);
  } else if (const Value object = dereferenced_by(body_, inst); object != Value::None) {
    if (!ir::is_non_null(body_[object].type)) learn(object, ir::non_null(body_[object].type));
  }
}

const KnownTypes::Fact* KnownTypes::top_fact(Value reference) {
  if (body_.is_constant(origin(reference))) return nullptr;
  std::uint32_t& top = values_[origin(reference)].top;
  while (top != kNone && !preorder_.dominates(facts_[top].block, block_)) top = facts_[top].below;
  return top == kNone ? nullptr : &facts_[top];
}

void KnownTypes::learn(Value reference, Type type, Value cast) {
  if (body_.is_constant(origin(reference))) return;
  if (const Fact* known = top_fact(reference)) {
    type = meet(types_, type, known->type);
    if (cast == Value::None) cast = known->cast;
  }
  std::uint32_t& top = values_[origin(reference)].top;
  facts_.push_back({block_, type, cast, std::exchange(top, size_of(facts_))});
}

Type KnownTypes::type_of(Value reference) {
  Type type = body_[reference].type;
  const Maker made = maker(reference);
  if (made.operation().op == Op::RefNull) return types_.bottom_of(type);
  if (made.operation().op == Op::RefFunc) type = ir::non_null(type);
  if (const std::optional<Type> exact = made.exact_type()) type = meet(types_, type, *exact);
  if (const std::optional<Web> web = web_of(origin(reference))) type = meet(types_, type, web->type);
  const Fact* fact = top_fact(reference);
  return fact == nullptr ? type : meet(types_, type, fact->type);
}

Value KnownTypes::last_cast(Value reference) {
  const Fact* fact = top_fact(reference);
  return fact == nullptr ? Value::None : fact->cast;
}

std::optional<Web> KnownTypes::web_of(Value reference) const {
  constexpr std::size_t kMostInputs = 32;
  const auto is_join = [&](Value value) {
    return body_[value].op == Op::Select || (body_[value].op == Op::Param && values_[value].block != kNone);
  };
  if (!is_join(reference)) return std::nullopt;
  Web web{{reference}, ir::non_null(types_.bottom_of(body_[reference].type))};
  const auto add = [&](Value given) {
    const Value input = context_.edit.resolve(given);
    if (!is_join(input)) {
      web.type = types_.common_supertype(web.type, body_[input].type).value_or(body_[reference].type);
    } else if (std::find(web.joins.begin(), web.joins.end(), input) == web.joins.end()) {
      web.joins.push_back(input);
    }
  };
  for (std::size_t next = 0, inputs = 0; next < web.joins.size(); ++next) {
    const Value join = web.joins[next];
    const bool is_select = body_[join].op == Op::Select;
    inputs += is_select ? 2 : cfg_.incoming[values_[join].block].size();
    if (inputs > kMostInputs) return std::nullopt;
    if (is_select) {
      for (const Value arm : body_.operands(join).first(2)) add(arm);
    } else {
      for (const ir::EdgeRef edge : cfg_.incoming[values_[join].block])
        add(body_[edge].args[values_[join].position]);
    }
  }
  return web;
}

}  // namespace reloop::passes
