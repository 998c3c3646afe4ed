// A function's body as a tree of statements. Nothing that walks it recurses.
#pragma once

#include <deque>
#include <list>

#include "formats/write/js_flow.h"

namespace reloop::formats {

struct JsStatement;

struct JsBody {
  std::list<JsStatement*> statements;
  std::uint32_t size = 0;  // how many nodes of the flow it holds, or thereabouts
  bool completes = true;   // whether control can reach its end; known after remove_unused
};

struct JsStatement {
  enum class Kind : std::uint8_t {
    Lines,
    Leave,
    Jump,    // to `place`
    Block,   // one body, after which `place` comes
    Scope,   // one body, in braces for the sake of the names that it declares
    Loop,    // one body; `continue` leads to `place`
    If,      // two bodies
    Switch,  // a body for each item of `cases`
    Try,     // two bodies: `try` and `catch`
  };

  enum class Form : std::uint8_t {
    Break,  // of a Jump
    Continue,
    Endless,  // of a Loop
    While,
    DoWhile,
  };

  Kind kind;
  Form form = Form::Break;
  const JsNode* node =
      nullptr;  // It has the text of Lines, of a Leave, of a Switch's value and of a Loop's update.
  JsNodeId place = kNone;
  std::vector<JsBody> bodies;
  JsCondition condition;                        // of an If, a While or a DoWhile
  std::vector<std::vector<std::string>> cases;  // the labels before each body
  JsStatement* target = nullptr;                // of a Jump that needs a label

  bool is_labelled = false;
  bool is_broken = false;     // A `break` leaves it.
  bool is_continued = false;  // A `continue` names it, or means it.
  bool has_default = true;    // of a Switch
  bool is_guard = false;      // of an If: its smaller arm leaves by a jump, so that the larger can follow it
  bool keeps_order = false;   // of an If: it tests a clause, and reads best as it is
  std::uint32_t label = 0;    // its number, once it is written

  [[nodiscard]] bool is_plain_break() const {
    return kind == Kind::Jump && form == Form::Break && target == nullptr;
  }
};

// Its statements point into the flow that it was made of.
struct JsTree {
  std::deque<JsStatement> statements;
  JsBody body;

  JsStatement* add(JsStatement statement) { return &statements.emplace_back(std::move(statement)); }
};

// Every edge that does not lead to the very next statement is a Jump, and so no body completes.
JsTree build_tree(const JsFlow& flow);

// Drops each Jump that control would take by itself, and gives the others their shortest form.
void choose_jumps(JsTree& tree, const JsFlow& flow);

// The rewrites that make the tree read well, after choose_jumps.
void tidy(JsTree& tree);

// The statement of a body that has just one, or else null.
inline JsStatement* only_statement(const JsBody& body) {
  return body.statements.size() == 1 ? body.statements.front() : nullptr;
}

inline bool is_only(const JsBody& body, JsStatement::Kind kind) {
  return body.statements.size() == 1 && body.statements.front()->kind == kind;
}

}  // namespace reloop::formats
