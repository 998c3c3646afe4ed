// Validates a function's code and turns it into variable form, in one pass. Operands on the stack become SSA
// values, the results of blocks become block parameters, and locals become variables.
#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "ir/module.h"
#include "wasm/branch_hints.h"
#include "wasm/read/cursor.h"
#include "wasm/read/declared_locals.h"
#include "wasm/read/flow_builder.h"
#include "wasm/read/handler_scopes.h"
#include "wasm/read/name_reader.h"
#include "wasm/read/operand_stack.h"

namespace reloop::wasm {

// What reading a body needs to know besides the module's declarations.
struct BodyContext {
  std::vector<bool> declared_functions;
  bool has_data_count = false;
  // Whether each local.get must stay a LocalGet, even where the local's value is known.
  bool keeps_every_read = false;
};

// Keeps its buffers from function to function. Use one per thread.
class BodyReader {
 public:
  BodyReader(const ir::Module& module, const BodyContext& context)
      : module_(module), context_(context), handlers_(module), stack_(module.types) {}

  // The caller must leave the body empty before the next call. Throws a Failure with the instruction's
  // offset.
  ir::Body& read(Cursor in, const ir::Signature& signature, const NameList& local_names,
                 std::span<const BranchHint> hints, std::span<const ir::Mark> marks);

  // Whether the last body had a `try`.
  [[nodiscard]] bool saw_older_exceptions() const { return saw_older_exceptions_; }

 private:
  struct Frame {
    ir::Op opener = ir::Op::Block;  // or what opened the arm at hand: Else, Catch or CatchAll
    std::span<const ir::Type> params;
    std::span<const ir::Type> results;
    OperandStack::Floor outer_floor;
    FlowBuilder::Label label;
    FlowBuilder::Label otherwise;            // the edge to the second arm of an `if`
    ir::ValueList arguments;                 // of an `if`, for that arm
    std::uint32_t table_edge = kNone;        // while a br_table is read, its edge to this label
    HandlerScopes::Scope scope = kNone;      // whose handlers cover the arm at hand
    HandlerScopes::Scope own_scope = kNone;  // of a try or a try_table that can be reached

    std::uint32_t set_outside = 0;  // how many of `newly_set_` were set before it

    [[nodiscard]] std::span<const ir::Type> label_types() const {
      return opener == ir::Op::Loop ? params : results;
    }
  };

  struct ReferenceBranch {
    ir::Operation test;
    bool is_taken_if_true;
    ir::Type operand;
    // What each side gets the reference as. It gets none for Void.
    ir::Type taken = ir::Type::Void;
    ir::Type not_taken = ir::Type::Void;
  };

  void read_instruction(Cursor& in);

  // Control instructions, in body_control.cpp.
  void open_frame(ir::Op opener, Cursor& in);
  void read_block_type(Cursor& in, Frame& frame);
  std::span<const ir::Value> pop_results();
  void start_else();
  void end_frame();
  Frame& frame_at(std::uint32_t depth);
  void branch(std::uint32_t depth);
  void branch_if(std::uint32_t depth);
  void weigh(BlockId test);
  void branch_table(Cursor& in);
  void leave(ir::Exit exit, std::span<const ir::Value> operands);

  // Exceptions, in body_exceptions.cpp.
  [[nodiscard]] std::uint32_t checked_tag(std::uint32_t tag) const;
  void open_handler_scope(Frame& frame);
  BlockId add_catching_block(std::uint32_t tag, bool has_ref);
  void read_clauses(Cursor& in);
  void start_catch(std::uint32_t tag);
  void delegate(std::uint32_t depth);
  void rethrow(std::uint32_t depth);
  void end_with_throw();
  void cover_call();

  // References, in body_references.cpp.
  [[nodiscard]] ir::Type reference_on_top() const;
  void take_reference(ir::Op op);
  void push_null(ir::Type type);
  ir::Value narrow_to(ir::Value value, ir::Type type);
  void branch_on_reference(std::uint32_t depth, const ReferenceBranch& branch);
  void branch_on_null(std::uint32_t depth, bool is_taken_if_null);
  void branch_on_cast(Cursor& in, bool is_taken_if_it_fits);

  void get_local(std::uint32_t local);
  void set_local(std::uint32_t local, bool keeps_operand);
  void assign(std::uint32_t variable, ir::Value value);
  bool& is_set(std::uint32_t variable);
  void select(const ir::Operation& operation);
  void check_in_module(const ir::Operation& operation) const;
  void compute(const ir::Operation& operation);
  void push_constant(const ir::Operation& operation);
  void tail_call(const ir::Operation& operation);
  void emit(const ir::Operation& operation, std::span<const ir::Type> results,
            std::span<const ir::Value> operands);

  const ir::Module& module_;
  const BodyContext& context_;
  HandlerScopes handlers_;
  bool saw_older_exceptions_ = false;
  ir::Body body_;
  FlowBuilder flow_;
  OperandStack stack_;
  DeclaredLocals locals_;
  std::vector<Frame> frames_;
  List<bool> is_set_;  // of a variable that cannot be null: whether it may be read
  std::vector<std::uint32_t>
      newly_set_;  // the variables that cannot be null, as the open scopes have set them
  std::unordered_set<ir::Type> single_results_;  // for the spans of frames to point to
  std::optional<bool> is_taken_;                 // the hint for the instruction at hand
};

}  // namespace reloop::wasm
