// Turns an outline's text into a body in variable form, inferring types on the way. A value whose type is
// still open is made without one, and mended when the whole function has been seen.
#pragma once

#include <vector>

#include "formats/read/inference.h"
#include "formats/read/line.h"
#include "formats/read/outline.h"
#include "formats/read/position.h"

namespace reloop::formats {

// Of the block that is added before an entry which is not the first block, or which an edge leads to.
inline constexpr std::string_view kStartBlockName = "(start)";

// Of an indirect call: a declared type, or else a signature.
struct CalleeType {
  std::uint32_t declared;
  ir::Signature signature;
};

struct FunctionCode {
  ir::Body body;
  std::vector<CalleeType> signatures;      // indirect calls name their types by position in this list
  std::vector<WrittenPosition> positions;  // the body's positions are indices into this list
};

// Keeps its buffers from function to function. Use one per thread.
class CodeReader {
 public:
  // Without `keeps_every_access`, variables only carry values from one block to another.
  CodeReader(const ir::Module& module, const ModuleNames& names, bool keeps_every_access)
      : module_(module), names_(names), keeps_every_access_(keeps_every_access), types_(module.types) {}

  // The caller may take any part of the result. What it leaves serves the next call as memory. Throws
  // Failure.
  FunctionCode& read(std::uint32_t function, const FunctionSource& source, const Outline& outline);

 private:
  using Term = TypeClasses::Term;

  struct Variable {
    Term term;
    BlockId listed_by = kNone;  // the last block that has it among its params
    BlockId held_in = kNone;    // the first block, in the body, of the outline's block that last accessed it
    ir::Value held = ir::Value::None;
    std::uint32_t last_assignment = kNone;
    bool crosses_blocks = false;  // some block reads it before assigning it
  };

  // The last to a variable in a block.
  struct Assignment {
    BlockId block;
    std::uint32_t variable;
    ir::Value value;
  };

  // Something to finish once its type is decided.
  struct Pending {
    enum class Kind : std::uint8_t { Value, Literal, Reference, Switch, Use, Assignment };
    Kind kind;
    Term term;
    BlockId block;
    ir::Value value;
    Json source;
    std::string_view word;
    BlockId switch_block = kNone;  // in the body
    Term other = 0;                // what a use needs, or an assignment gives
  };

  // Variables and blocks, in code_reader.cpp.
  void declare_variables(const FunctionSource& source);
  void declare_block_variables(BlockId block);
  std::uint32_t declare(Json source, const Declaration& declaration);
  void start_function();
  void read_block();
  void start_position(Json item);
  void read_terminator(const Outline::Block& block);
  void read_return(Json results, ir::Ending& out);
  void read_arguments(const Outline::Edge& source, ir::Edge& edge);
  void set_crossing_variables();
  void decide_types();
  void finish_pending(const Pending& pending);

  // Exceptions, in code_exceptions.cpp.
  void read_throw(const Outline::Block& block);
  void add_handlers(ir::Ending& ending);
  void check_payload(const Outline::Handler& handler, const ir::Edge& edge, std::size_t first_caught);
  void cover_call();

  // Lines and operands, in code_lines.cpp.
  void read_line(Json line);
  void read_tail_call(Json call);
  ir::Value read_value(Json source, Term term);
  ir::Value read_operand(Json source, Term term);
  [[nodiscard]] bool is_operand(Words words) const;
  ir::Value operand(Json source, std::string_view word, Term term);
  ir::Value instruction(Json source, Words words, bool ends_block = false);
  ir::Typing check_instruction(Json source, std::string_view name, ParsedInstruction& parsed,
                               bool ends_block);
  void use_as(Json source, std::string_view word, Term has, Term needs);
  void give(Json source, std::string_view name, Term variable, Term given);
  [[noreturn]] void fail_mismatch(Json source, std::string_view word, Term has, Term other);
  Term result_term(ir::Op op, ir::Type type, Term open);
  void assign(std::uint32_t variable, ir::Value value);
  ir::Value typed(ir::Value value, Term term);
  ir::Block& current() { return code_.body.blocks[current_]; }

  const ir::Module& module_;
  const ModuleNames& names_;
  bool keeps_every_access_;

  std::uint32_t function_ = 0;
  const Outline* outline_ = nullptr;
  BlockId block_ = 0;  // in the outline
  BlockId shift_ = 0;  // 1 if the body has a start block before the outline's
  // In the body. A block with `catch` becomes several there, as handlers cover one call each.
  BlockId current_ = 0;
  bool current_has_handlers_ = false;  // whether the outline's block has a `catch`
  std::uint64_t handler_edges_ = 0;
  FunctionCode code_;
  Mistakes mistakes_;
  TypeClasses types_;
  NameIndex variable_names_;
  std::vector<Variable> variables_;
  std::vector<Assignment> assignments_;
  std::vector<Pending> pending_;
  ir::ValueMap<ir::Value> literals_;  // the constant for each nop that stood in for a literal of unknown type
  std::vector<std::string_view> words_;
  std::vector<Declaration> destinations_;
  std::vector<ir::Value> arguments_;
  std::vector<Term> result_terms_;  // of the last instruction
};

}  // namespace reloop::formats
