#include "passes/helpers/function_words.h"

namespace reloop::passes {

std::vector<std::uint32_t> describe_function(const ir::Module& module, std::uint32_t function,
                                             Analyses& analyses, std::vector<std::uint32_t>& callees,
                                             std::vector<ir::Operation>* numbers) {
  const ir::Body& body = module.functions[function].body;
  analyses.reset(body);
  const graph::Order& order = analyses.cfg().order;
  std::vector<std::uint32_t> words;
  const auto add_operation = [&](ir::Operation operation) {
    const bool is_direct_call = ir::info(operation.op).immediate == ir::Immediate::Function &&
                                ir::info(operation.op).family == ir::Family::Call;
    if (is_direct_call) {
      const bool calls_itself = operation.function() == function;
      if (!calls_itself) callees.push_back(operation.function());
      operation = ir::Operation::of(operation.op, calls_itself ? 1 : 0);
    }
    const ir::Operation::Key key = operation.key();
    words.push_back(key.opcode_and_lane << 8 | key.align);
    for (const std::uint64_t half : {key.low, key.high})
      words.insert(words.end(), {static_cast<std::uint32_t>(half), static_cast<std::uint32_t>(half >> 32)});
  };
  ValueMap<std::uint32_t> number(body.value_count(), kNone);
  std::uint32_t count = 0;
  const auto add_values = [&](std::span<const Value> values) {
    words.push_back(size_of(values));
    for (const Value value : values) {
      words.push_back(number[value]);
      if (numbers != nullptr && body.is_constant(value) && ir::is_number(body[value].type)) {
        words.push_back(index_of(body[value].op));
        numbers->push_back(body[value]);
      } else if (body.is_blockless(value)) {
        add_operation(body[value]);
      }
    }
  };
  // A cast or an indirect call can tell two types of one shape apart.
  words.push_back(module.types.canonical(module.functions[function].type));
  for (const BlockId id : order.nodes()) {
    const ir::Block& block = body.blocks[id];
    words.insert(words.end(), {kNone, index_of(block.exit), size_of(block.params), size_of(block.code),
                               size_of(block.edges), size_of(block.cases)});
    for (const Value param : block.params) {
      number[param] = count++;
      words.push_back(index_of(body[param].type));
    }
    for (const Value inst : block.code) {
      add_operation(body[inst]);
      words.push_back(index_of(body[inst].type));
      add_values(body.operands(inst));
      for (std::uint32_t i = body.result_count(inst); i-- > 0;) number[ir::Body::result(inst, i)] = count++;
    }
    add_values(block.operands);
    words.insert(words.end(), block.tags.begin(), block.tags.end());
    for (const ir::Edge& edge : block.edges) {
      words.push_back(order.position(edge.to));
      add_values(edge.args);
    }
    for (const ir::Case& one : block.cases) {
      words.insert(words.end(), {static_cast<std::uint32_t>(one.value),
                                 static_cast<std::uint32_t>(one.value >> 32), one.edge});
    }
  }
  return words;
}

void merge_positions(Editor& edit, const ir::Body& other) {
  const ir::Cfg own_cfg(edit.body());
  const ir::Cfg other_cfg(other);
  for (const BlockId id : own_cfg.order.nodes()) {
    const ir::InstList& code = edit.body().blocks[id].code;
    const ir::Block& twin = other.blocks[other_cfg.order.nodes()[own_cfg.order.position(id)]];
    edit.merge_ending_position(id, twin.position);
    for (std::size_t i = 0; i < code.size(); ++i) edit.merge_position(code[i], other.position(twin.code[i]));
  }
}

bool can_afford_forwarding(const ModuleContext& context, std::uint32_t function) {
  std::uint32_t frame_bytes = kEmptyFrameBytes;
  for (const Type type : context.module.signature(function).params) frame_bytes += slot_bytes(type);
  return context.memos[function].frame.can_spend(frame_bytes);
}

void forward_to(const ModuleContext& context, std::uint32_t function, std::uint32_t callee,
                std::span<const ir::Operation> more) {
  const ir::Signature& signature = context.module.signature(function);
  context.set_body(function, {});
  context.edit(function, [&](Editor& edit) {
    const BlockId entry = edit.add_block();
    ir::ValueList args;
    for (const Type type : signature.params) args.push_back(edit.add_param(entry, type));
    for (const ir::Operation& constant : more) args.push_back(edit.constant(constant));
    const Value call =
        edit.append(entry, edit.make(ir::Operation::of(Op::Call, callee), signature.results, args));
    ir::ValueList results;
    for (std::uint32_t i = 0; i < signature.results.size(); ++i) results.push_back(ir::Body::result(call, i));
    edit.set_ending(entry, ir::Ending::returning(std::move(results)));
  });
}

}  // namespace reloop::passes
