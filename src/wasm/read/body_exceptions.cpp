// The instructions of BodyReader that throw and catch, in both encodings.
#include "wasm/binary.h"
#include "wasm/read/body_reader.h"

namespace reloop::wasm {

using ir::Op;

std::uint32_t BodyReader::checked_tag(std::uint32_t tag) const {
  check_in_module(ir::Operation::of(Op::Throw, tag));
  return tag;
}

// A block with handlers has no call but its last, so the code of a new scope starts a block.
void BodyReader::open_handler_scope(Frame& frame) {
  if (!flow_.is_reachable()) return;
  frame.scope = frame.own_scope = handlers_.open(frame.scope);
  flow_.add_fallthrough(flow_.close(ir::Exit::Goto, {}));
}

BlockId BodyReader::add_catching_block(std::uint32_t tag, bool has_ref) {
  const BlockId block = body_.add_block();
  for (const ir::Type type : module_.tag_values(tag)) body_.add_param(block, type);
  if (has_ref) body_.add_param(block, ir::Type::ExnRef);
  return block;
}

// The clauses' labels are counted from outside the try_table, whose frame is already open.
void BodyReader::read_clauses(Cursor& in) {
  for (std::uint32_t left = in.count(); left > 0; --left) {
    const std::uint8_t kind = in.byte();
    if (kind > (kClauseHasRef | kClauseCatchesAll)) fail("unknown kind of catch clause " + hex_byte(kind));
    const std::uint32_t tag = (kind & kClauseCatchesAll) != 0 ? ir::kAnyTag : checked_tag(in.u32());
    const bool has_ref = (kind & kClauseHasRef) != 0;
    const std::uint32_t depth = in.u32();
    if (depth >= frames_.size() - 1) fail("unknown label " + std::to_string(depth));
    Frame& target = frame_at(depth + 1);

    std::vector<ir::Type> payload(module_.tag_values(tag).begin(), module_.tag_values(tag).end());
    if (has_ref) payload.push_back(ir::non_null(ir::Type::ExnRef));
    const std::span<const ir::Type> expected = target.label_types();
    if (!module_.types.are_subtypes(payload, expected))
      stack_.reject("catches " + module_.types.describe(payload) + " for a label that takes " +
                    module_.types.describe(expected));
    if (frames_.back().own_scope == kNone) continue;

    const BlockId block = add_catching_block(tag, has_ref);
    body_.blocks[block].exit = ir::Exit::Goto;
    ir::ValueList arguments = body_.blocks[block].params;
    // The IR catches a plain exnref, for which engines need no typed references.
    if (has_ref && ir::is_non_null(expected.back()))
      arguments.back() =
          body_.append(block, ir::Operation::of(Op::RefAsNonNull), payload.back(), {arguments.back()});
    flow_.add_edge(block, target.label, arguments);
    handlers_.clauses_of(frames_.back().own_scope).push_back({tag, block, has_ref});
  }
}

// Starts an arm of the older `try`.
void BodyReader::start_catch(std::uint32_t tag) {
  Frame& frame = frames_.back();
  if (frame.opener != Op::Try && frame.opener != Op::Catch) fail("catch without try, or after catch_all");
  frame.opener = tag == ir::kAnyTag ? Op::CatchAll : Op::Catch;
  const std::span<const ir::Value> results = pop_results();
  if (flow_.is_reachable()) flow_.jump(frame.label, results);
  stack_.clear_to_floor(false);
  if (frame.own_scope == kNone) return stack_.push(module_.tag_values(tag), {});

  const BlockId block = add_catching_block(tag, false);
  handlers_.clauses_of(frame.own_scope).push_back({tag, block, false});
  frame.scope = handlers_.outer_of(frame.own_scope);
  flow_.resume_in(block);
  stack_.push(module_.tag_values(tag), body_.blocks[block].params);
}

void BodyReader::delegate(std::uint32_t depth) {
  if (frames_.back().opener != Op::Try) fail("delegate without try, or after catch");
  const HandlerScopes::Scope scope = frames_.back().own_scope;
  end_frame();
  const HandlerScopes::Scope outer = frame_at(depth).scope;
  if (scope != kNone) handlers_.set_outer(scope, outer);
}

// An arm gets the exception as a parameter when the first rethrow asks for it.
void BodyReader::rethrow(std::uint32_t depth) {
  const Frame& frame = frame_at(depth);
  if (frame.opener != Op::Catch && frame.opener != Op::CatchAll) fail("rethrow needs the label of a catch");
  if (flow_.is_reachable()) {
    HandlerScopes::Clause& clause = handlers_.clauses_of(frame.own_scope).back();
    if (!std::exchange(clause.has_ref, true)) body_.add_param(clause.to, ir::Type::ExnRef);
    flow_.append(
        body_.make(ir::Operation::of(Op::ThrowRef), ir::Type::Void, {body_.blocks[clause.to].params.back()}));
  }
  end_with_throw();
}

void BodyReader::end_with_throw() {
  if (flow_.is_reachable()) {
    const BlockId block = flow_.close(ir::Exit::Throw, {});
    if (frames_.back().scope != kNone) handlers_.cover(block, frames_.back().scope);
  }
  stack_.clear_to_floor(true);
}

void BodyReader::cover_call() {
  if (frames_.back().scope == kNone || !flow_.is_reachable()) return;
  const BlockId block = flow_.close(ir::Exit::Try, {});
  flow_.add_fallthrough(block);
  handlers_.cover(block, frames_.back().scope);
}

}  // namespace reloop::wasm
