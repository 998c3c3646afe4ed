// From the shortest to the longest, a jump is: nothing, `break`, `continue`, the `return` or `throw` that it
// leads to, or `break` or `continue` with a label.
#include "formats/write/js_tree.h"

namespace reloop::formats {
namespace {

// An arm of this many nodes reads better after `if (c) continue;` than inside `if (!c)`.
constexpr std::uint32_t kLongArm = 8;
// Past this many levels of `if`, a label is the price for nesting no deeper.
constexpr std::uint32_t kDeepestChain = 100;
constexpr std::size_t kLongestCopiedExit = 80;

class JsJumpChooser {
  using Kind = JsStatement::Kind;
  using Form = JsStatement::Form;

 public:
  JsJumpChooser(JsTree& tree, const JsFlow& flow)
      : tree_(tree),
        flow_(flow),
        block_before_(flow.nodes.size()),
        loop_at_(flow.nodes.size()),
        pending_{{&tree.body, {}}} {}

  void run() {
    while (!pending_.empty()) {
      const auto [body, context] = pending_.back();
      pending_.pop_back();
      visit(*body, context);
    }
  }

 private:
  struct Context {
    JsNodeId next =
        JsFlow::kEnd;  // where control goes from the end of the body, or kNone if it must not get there
    JsStatement* breakable = nullptr;  // the innermost loop or switch
    JsNodeId after_breakable = kNone;
    JsStatement* loop = nullptr;
    std::uint32_t if_depth = 0;
    bool is_in_try = false;

    [[nodiscard]] bool continues_at(JsNodeId place) const { return loop != nullptr && loop->place == place; }
  };

  void visit(JsBody& body, const Context& context) {
    std::list<JsStatement*>& list = body.statements;
    for (auto at = list.begin(); at != list.end(); ++at) {
      const auto following = std::next(at);
      Context own = context;
      if (following != list.end()) own.next = (*following)->kind == Kind::Jump ? (*following)->place : kNone;
      enter(**at, own);
    }
    if (list.empty() || list.back()->kind != Kind::Jump) return;
    if (list.back()->place == context.next) return list.pop_back();
    choose_form(*list.back(), context);
  }

  void enter(JsStatement& statement, Context context) {
    if (statement.kind == Kind::If) return enter_if(statement, context);
    if (statement.kind == Kind::Loop || statement.kind == Kind::Switch) {
      context.breakable = &statement;
      context.after_breakable = context.next;
    }
    if (statement.kind == Kind::Switch) return enter_switch(statement, context);
    if (statement.kind == Kind::Block) block_before_[statement.place] = &statement;
    if (statement.kind == Kind::Loop) loop_at_[statement.place] = context.loop = &statement;
    if (statement.place != kNone) context.next = statement.place;
    for (JsBody& body : statement.bodies) {
      pending_.emplace_back(&body, context);
      if (statement.kind == Kind::Try && &body == statement.bodies.data())
        pending_.back().second.is_in_try = true;
    }
  }

  void enter_if(JsStatement& statement, Context context) {
    const bool else_is_smaller = statement.bodies[1].size < statement.bodies[0].size;
    JsBody& smaller = statement.bodies[else_is_smaller ? 1 : 0];
    JsBody& larger = statement.bodies[else_is_smaller ? 0 : 1];
    const bool needs_no_label = context.next == JsFlow::kEnd || context.continues_at(context.next) ||
                                context.next == context.after_breakable;
    statement.is_guard = larger.size >= kLongArm && (context.if_depth >= kDeepestChain ||
                                                     (needs_no_label && is_only(smaller, Kind::Jump)));
    Context deeper = context;
    ++deeper.if_depth;
    pending_.emplace_back(&larger, statement.is_guard ? context : deeper);
    if (statement.is_guard) deeper.next = kNone;
    pending_.emplace_back(&smaller, deeper);
  }

  void enter_switch(JsStatement& statement, Context context) {
    for (std::size_t i = 0; i < statement.bodies.size() && statement.has_default; ++i) {
      const JsBody& body = statement.bodies[i];
      // A default that does nothing is left out, with the cases that share it. No case falls into a mere
      // jump.
      if (statement.cases[i].back() != kJsDefaultCase || !is_only(body, Kind::Jump) ||
          only_statement(body)->place != context.next)
        continue;
      statement.bodies.erase(statement.bodies.begin() + i);
      statement.cases.erase(statement.cases.begin() + i);
      statement.has_default = false;
    }
    // A case that ends with an `if` or a loop has one `break` after that. One that ends with a block falls
    // through.
    for (JsBody& body : statement.bodies) {
      const Kind last = body.statements.back()->kind;
      if (context.next != kNone && last != Kind::Jump && last != Kind::Leave && last != Kind::Block)
        body.statements.push_back(tree_.add({.kind = Kind::Jump, .place = context.next}));
    }
    context.next = kNone;
    for (JsBody& body : statement.bodies) pending_.emplace_back(&body, context);
  }

  void choose_form(JsStatement& jump, const Context& context) {
    const JsNode& node = flow_.nodes[jump.place];
    if (jump.place == context.after_breakable) {
      jump.form = Form::Break;
      context.breakable->is_broken = true;
    } else if (jump.form == Form::Continue) {
      JsStatement* loop = loop_at_[jump.place];
      loop->is_continued = true;
      if (loop != context.loop) name_target(jump, *loop);
    } else if (jump.place == JsFlow::kEnd || (!context.is_in_try && can_copy(node))) {
      jump = {.kind = Kind::Leave, .node = &node};
    } else {
      name_target(jump, *block_before_[jump.place]);
    }
  }

  static bool can_copy(const JsNode& node) {
    return node.kind == JsNode::Kind::Leave && node.lines.empty() && node.region == kNone &&
           node.operand.text.size() <= kLongestCopiedExit;
  }

  static void name_target(JsStatement& jump, JsStatement& target) {
    jump.target = &target;
    target.is_labelled = true;
  }

  JsTree& tree_;
  const JsFlow& flow_;
  std::vector<JsStatement*> block_before_;  // by node
  std::vector<JsStatement*> loop_at_;       // by the node that `continue` leads to
  std::vector<std::pair<JsBody*, Context>> pending_;
};

}  // namespace

void choose_jumps(JsTree& tree, const JsFlow& flow) { JsJumpChooser(tree, flow).run(); }

}  // namespace reloop::formats
