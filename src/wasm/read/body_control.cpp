// The control instructions of BodyReader. In unreachable code the values on the stack mean nothing.
#include "ir/verify.h"
#include "wasm/binary.h"
#include "wasm/read/body_reader.h"

namespace reloop::wasm {

void BodyReader::read_block_type(Cursor& in, Frame& frame) {
  const std::uint8_t first = in.peek();
  if (first == kTypeCodes[index_of(ir::Type::Void)]) {
    in.byte();
  } else if (is_type_code(first)) {
    frame.results = {&*single_results_.insert(read_value_type(in, module_.types)).first, 1};
  } else {
    const std::int64_t index = in.signed_int(33);
    if (index < 0) fail("unknown type " + std::to_string(index));
    ir::verify_function_type(module_, index);
    frame.params = module_.types.signature(index).params;
    frame.results = module_.types.signature(index).results;
  }
}

void BodyReader::open_frame(ir::Op opener, Cursor& in) {
  const HandlerScopes::Scope scope = frames_.back().scope;
  Frame& frame = frames_.emplace_back();
  frame.scope = scope;
  frame.opener = opener;
  frame.outer_floor = stack_.floor;
  frame.set_outside = size_of(newly_set_);
  read_block_type(in, frame);
  const ir::Value condition = opener == ir::Op::If ? stack_.pop(ir::Type::I32) : ir::Value::None;
  std::span<const ir::Value> arguments = stack_.pop(frame.params);
  if (flow_.is_reachable() && opener == ir::Op::Loop) {
    arguments = flow_.start_loop(frame.label, frame.params, arguments);
  } else if (flow_.is_reachable() && opener == ir::Op::If) {
    frame.arguments.assign(arguments.begin(), arguments.end());
    const BlockId test = flow_.close(ir::Exit::If, {&condition, 1});
    flow_.add_fallthrough(test);
    flow_.add_edge(test, frame.otherwise, {});
    weigh(test);
  } else if (opener == ir::Op::Try || opener == ir::Op::TryTable) {
    open_handler_scope(frame);
  }
  stack_.floor = {stack_.height(), false};
  stack_.push(frame.params, arguments);
}

// Ends an arm. What it has set no longer counts as set.
std::span<const ir::Value> BodyReader::pop_results() {
  for (; newly_set_.size() > frames_.back().set_outside; newly_set_.pop_back())
    is_set(newly_set_.back()) = false;
  const std::span<const ir::Value> results = stack_.pop(frames_.back().results);
  if (stack_.height() != stack_.floor.height) {
    stack_.reject("finds more values on the stack than the results, " +
                  module_.types.describe(frames_.back().results));
  }
  return results;
}

void BodyReader::start_else() {
  Frame& frame = frames_.back();
  if (frame.opener != ir::Op::If) fail("else without if");
  frame.opener = ir::Op::Else;
  const std::span<const ir::Value> results = pop_results();
  if (flow_.is_reachable()) flow_.jump(frame.label, results);
  if (frame.otherwise.has_edges()) flow_.place(frame.otherwise, {});
  stack_.clear_to_floor(false);
  stack_.push(frame.params, frame.arguments);
}

void BodyReader::end_frame() {
  Frame& frame = frames_.back();
  if (frame.opener == ir::Op::If) start_else();
  std::span<const ir::Value> results = pop_results();
  if (frame.label.header != kNone) flow_.end_loop(frame.label);
  if (frame.label.has_edges()) {
    if (flow_.is_reachable()) flow_.jump(frame.label, results);
    results = flow_.place(frame.label, frame.results);
  }
  stack_.floor = frame.outer_floor;
  stack_.push(frame.results, results);
  frames_.pop_back();
}

BodyReader::Frame& BodyReader::frame_at(std::uint32_t depth) {
  if (depth >= frames_.size()) fail("unknown label " + std::to_string(depth));
  return frames_[frames_.size() - 1 - depth];
}

void BodyReader::leave(ir::Exit exit, std::span<const ir::Value> operands) {
  if (flow_.is_reachable()) flow_.close(exit, operands);
  stack_.clear_to_floor(true);
}

void BodyReader::branch(std::uint32_t depth) {
  Frame& target = frame_at(depth);
  const std::span<const ir::Value> arguments = stack_.pop(target.label_types());
  if (&target == &frames_.front()) return leave(ir::Exit::Return, arguments);
  if (flow_.is_reachable()) flow_.jump(target.label, arguments);
  stack_.clear_to_floor(true);
}

void BodyReader::branch_if(std::uint32_t depth) {
  Frame& target = frame_at(depth);
  const ir::Value condition = stack_.pop(ir::Type::I32);
  const std::span<const ir::Value> arguments = stack_.pop(target.label_types());
  if (flow_.is_reachable()) {
    const BlockId test = flow_.close(ir::Exit::If, {&condition, 1});
    flow_.add_edge(test, target.label, arguments);
    flow_.add_fallthrough(test);
    weigh(test);
  }
  stack_.push(target.label_types(), arguments);
}

void BodyReader::weigh(BlockId test) {
  if (is_taken_) body_.blocks[test].edges[*is_taken_ ? 0 : 1].weight = 2 * kHintRatio;
}

void BodyReader::branch_table(Cursor& in) {
  std::vector<Frame*> targets(in.count());
  for (Frame*& target : targets) target = &frame_at(in.u32());
  Frame& otherwise = frame_at(in.u32());
  const ir::Value selector = stack_.pop(ir::Type::I32);

  // Each label gets one edge, and the default's is the last.
  std::vector<Frame*> distinct;
  for (Frame* target : targets) {
    if (target == &otherwise || target->table_edge != kNone) continue;
    target->table_edge = size_of(distinct);
    distinct.push_back(target);
  }
  otherwise.table_edge = size_of(distinct);
  distinct.push_back(&otherwise);

  const BlockId test = flow_.is_reachable() ? flow_.close(ir::Exit::Switch, {&selector, 1}) : kNone;
  if (test != kNone) {
    std::vector<ir::Case>& cases = body_.blocks[test].cases;
    cases.reserve(targets.size());
    for (const Frame* target : targets) cases.push_back({cases.size(), target->table_edge});
  }
  for (Frame* target : distinct) {
    target->table_edge = kNone;
    if (target->label_types().size() != otherwise.label_types().size()) {
      stack_.reject("has labels that take different numbers of values");
    }
    const std::span<const ir::Value> arguments = stack_.peek(target->label_types());
    if (test != kNone) flow_.add_edge(test, target->label, arguments);
  }
  stack_.clear_to_floor(true);
}

}  // namespace reloop::wasm
