// The rewrites of `tidy`. None changes what runs, or in what order.
#include <algorithm>

#include "formats/write/js_tree.h"

namespace reloop::formats {
namespace {

using JsKind = JsStatement::Kind;
using JsForm = JsStatement::Form;

// Each comes before those inside it.
std::vector<JsBody*> all_bodies(JsTree& tree) {
  std::vector<JsBody*> bodies{&tree.body};
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    for (JsStatement* statement : bodies[i]->statements) {
      for (JsBody& body : statement->bodies) bodies.push_back(&body);
    }
  }
  return bodies;
}

bool can_complete(const JsStatement& statement) {
  const std::vector<JsBody>& bodies = statement.bodies;
  switch (statement.kind) {
    case JsKind::Lines: return true;
    case JsKind::Leave:
    case JsKind::Jump: return false;
    case JsKind::Block:
    case JsKind::Scope: return bodies[0].completes || statement.is_labelled;
    case JsKind::Loop: return statement.is_broken || statement.form != JsForm::Endless;
    case JsKind::Switch: return statement.is_broken || !statement.has_default || bodies.back().completes;
    case JsKind::If:
    case JsKind::Try: break;
  }
  return bodies[0].completes || bodies[1].completes;
}

// Dissolves each block that no jump names, and drops what nothing reaches. The bodies inside must have had
// their turn.
void remove_unused(JsBody& body) {
  std::list<JsStatement*>& list = body.statements;
  auto at = list.begin();
  while (at != list.end() && body.completes) {
    JsStatement& statement = **at;
    body.completes = can_complete(statement);
    if (statement.kind == JsKind::Block && !statement.is_labelled) {
      list.splice(at, statement.bodies[0].statements);
      at = list.erase(at);
    } else {
      ++at;
    }
  }
  list.erase(at, list.end());
}

void swap_arms(JsStatement& choice) {
  choice.condition.negate();
  std::swap(choice.bodies[0], choice.bodies[1]);
}

// Of two arms that both leave, the one with the lower rank stays in the `if`.
std::uint32_t guard_rank(const JsBody& arm, bool is_negative) {
  if (is_only(arm, JsKind::Jump)) return only_statement(arm)->form == JsForm::Break ? 0 : 1;
  return 2 * arm.size + (is_negative ? 3 : 0);
}

bool should_swap_arms(const JsStatement& choice, bool is_in_chain) {
  const JsBody& then_arm = choice.bodies[0];
  const JsBody& else_arm = choice.bodies[1];
  if (choice.keeps_order && !choice.is_guard) return then_arm.statements.empty();
  const bool is_negative = choice.condition.is_negative();
  if (then_arm.statements.empty() != else_arm.statements.empty() &&
      (is_in_chain || (then_arm.completes && else_arm.completes)))
    return then_arm.statements.empty();
  if (!is_in_chain && then_arm.completes != else_arm.completes) return then_arm.completes;
  if (!is_in_chain && !then_arm.completes)
    return guard_rank(else_arm, !is_negative) < guard_rank(then_arm, is_negative);
  if (is_only(else_arm, JsKind::If)) return false;
  const auto has_both_arms = [](const JsStatement& inner) {
    return !inner.bodies[0].statements.empty() && !inner.bodies[1].statements.empty();
  };
  return is_negative || (is_only(then_arm, JsKind::If) && has_both_arms(*only_statement(then_arm)) &&
                         else_arm.size < then_arm.size / 2);
}

// Turns each `if` so that its first arm is not empty, and a chain goes on in `else if`. Where the first arm
// always leaves, the second follows the `if`; but a link of a chain keeps its `else`.
void shape_ifs(JsTree& tree) {
  std::vector<std::pair<JsBody*, bool>> pending{{&tree.body, false}};
  while (!pending.empty()) {
    const auto [body, is_else] = pending.back();
    pending.pop_back();
    std::list<JsStatement*>& list = body->statements;
    for (auto at = list.begin(); at != list.end(); ++at) {
      JsStatement& statement = **at;
      const bool is_if = statement.kind == JsKind::If;
      const bool is_in_chain = is_else && list.size() == 1 && !statement.is_guard;
      if (is_if && should_swap_arms(statement, is_in_chain)) swap_arms(statement);
      if (is_if && !is_in_chain && !statement.bodies[0].completes)
        list.splice(std::next(at), statement.bodies[1].statements);
      for (JsBody& inner : statement.bodies)
        pending.emplace_back(&inner, is_if && &inner != statement.bodies.data());
    }
  }
}

// Whether it is `if (c) break;`.
bool is_loop_test(const JsStatement& statement) {
  return statement.kind == JsKind::If && statement.bodies[1].statements.empty() &&
         is_only(statement.bodies[0], JsKind::Jump) && only_statement(statement.bodies[0])->is_plain_break();
}

// A test at the start of an endless loop makes a `while`, and one at its end a `do`. An update that no
// `continue` needs goes back into the body.
void shape_loop(JsTree& tree, JsStatement& loop) {
  std::list<JsStatement*>& list = loop.bodies[0].statements;
  if (list.empty()) return;
  if (loop.form == JsForm::DoWhile) {
    if (loop.is_continued || !is_loop_test(*list.front())) return;
    // With a test at each end, it reads better as a `while`.
    loop.condition.negate();
    list.push_back(tree.add({.kind = JsKind::If,
                             .bodies = {{{tree.add({JsKind::Jump})}}, {}},
                             .condition = std::move(loop.condition)}));
  }
  const auto take_test = [&](JsForm form, std::list<JsStatement*>::iterator test) {
    loop.form = form;
    loop.condition = std::move((*test)->condition);
    loop.condition.negate();
    list.erase(test);
  };
  if (is_loop_test(*list.front())) {
    take_test(JsForm::While, list.begin());
  } else if (loop.node == nullptr && !loop.is_continued && is_loop_test(*list.back()) &&
             !list.back()->condition.needs_its_scope) {
    take_test(JsForm::DoWhile, std::prev(list.end()));
  }
  if (loop.node != nullptr && !loop.is_continued)
    list.push_back(tree.add({.kind = JsKind::Lines, .node = std::exchange(loop.node, nullptr)}));
}

}  // namespace

void tidy(JsTree& tree) {
  const std::vector<JsBody*> bodies = all_bodies(tree);
  std::for_each(bodies.rbegin(), bodies.rend(), [](JsBody* body) { remove_unused(*body); });
  shape_ifs(tree);
  for (JsBody* body : all_bodies(tree)) {
    for (JsStatement* statement : body->statements) {
      if (statement->kind == JsKind::Loop) shape_loop(tree, *statement);
    }
  }
}

}  // namespace reloop::formats
