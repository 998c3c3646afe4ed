// A *piece* is a part of the graph with one entry and few nodes, and so it cannot nest deeply. An edge from
// one piece to another sets a variable, and goes back to a `switch` on it. A loop that fits into a piece is
// never cut.
#include "formats/write/js_flow.h"

namespace reloop::formats {
namespace {

// A node adds at most four levels: a labelled block, a loop, a `try` and an `if`.
constexpr std::uint32_t kMostNodesInPiece = 100;

class JsCutter {
 public:
  JsCutter(JsFlow& flow, const std::string& variable)
      : flow_(flow),
        variable_(variable),
        shape_(flow),
        loop_sizes_(shape_.loops.size()),
        piece_of_(flow.nodes.size(), kNone) {
    for (const JsNodeId node : shape_.order.nodes()) ++loop_sizes_[shape_.loops.loop_of(node)];
    for (graph::LoopId loop = 1; loop < shape_.loops.size(); ++loop)
      loop_sizes_[shape_.loops.parent(loop)] += loop_sizes_[loop];
  }

  void run() {
    for (const JsNodeId node : shape_.order.nodes()) choose_piece(node);
    JsNode dispatcher{.kind = JsNode::Kind::Switch, .successors = entries_, .operand = {variable_}};
    for (std::size_t i = 0; i + 1 < entries_.size(); ++i)
      dispatcher.cases.push_back("case " + std::to_string(i) + ":");
    dispatcher_ = flow_.add(std::move(dispatcher));
    for (const JsNodeId node : shape_.order.nodes()) redirect_edges(node);
    flow_.entry = flow_.add({.lines = {{"var " + variable_ + " = 0;"}}, .successors = {dispatcher_}});
  }

 private:
  [[nodiscard]] bool is_small(graph::LoopId loop) const {
    return loop != graph::LoopForest::kRoot && loop_sizes_[loop] <= kMostNodesInPiece;
  }

  void choose_piece(JsNodeId node) {
    const graph::LoopId loop = shape_.loops.loop_of(node);
    const bool is_header = shape_.is_header(node);
    const std::span<const JsNodeId> sources = shape_.forward[node];
    std::uint32_t piece = sources.empty() ? kNone : piece_of_[sources[0]];
    // The header of the outermost small loop takes room for all of it.
    if (!is_small(is_header ? shape_.loops.parent(loop) : loop)) {
      const std::uint32_t size = is_header && is_small(loop) ? loop_sizes_[loop] : 1;
      const auto is_elsewhere = [&](JsNodeId source) { return piece_of_[source] != piece; };
      if (piece == kNone || (is_header && !is_small(loop)) || sizes_[piece] + size > kMostNodesInPiece ||
          std::any_of(sources.begin(), sources.end(), is_elsewhere)) {
        piece = size_of(entries_);
        entries_.push_back(node);
        sizes_.push_back(0);
      }
      sizes_[piece] += size;
    }
    piece_of_[node] = piece;
  }

  [[nodiscard]] bool needs_dispatcher(JsNodeId from, JsNodeId to) const {
    if (to == JsFlow::kEnd || entries_[piece_of_[to]] != to) return false;
    return !shape_.order.retreats(from, to) || !is_small(shape_.loops.loop_of(to));
  }

  JsNodeId add_jump(JsNodeId to, std::uint32_t cover) {
    return flow_.add({.cover = cover,
                      .lines = {{variable_ + " = " + std::to_string(piece_of_[to]) + ";"}},
                      .successors = {dispatcher_}});
  }

  // Each new node has one edge into it, and the cover of that edge's source, so that it is written in the
  // edge's place.
  void redirect_edges(JsNodeId node) {
    std::uint32_t cover = flow_.nodes[node].cover;
    if (cover != kNone) {
      std::vector<JsHandler> handlers = flow_.covers[cover];
      const std::size_t count = flow_.nodes.size();
      for (JsHandler& handler : handlers) {
        if (needs_dispatcher(node, handler.to)) handler.to = add_jump(handler.to, kNone);
      }
      if (flow_.nodes.size() > count) {
        flow_.nodes[node].cover = cover = size_of(flow_.covers);
        flow_.covers.push_back(std::move(handlers));
      }
    }
    for (std::size_t i = 0; i < flow_.nodes[node].successors.size(); ++i) {
      const JsNodeId to = flow_.nodes[node].successors[i];
      if (!needs_dispatcher(node, to)) continue;
      const JsNodeId jump = add_jump(to, cover);
      flow_.nodes[node].successors[i] = jump;
    }
  }

  JsFlow& flow_;
  const std::string& variable_;
  const JsShape shape_;
  std::vector<std::uint32_t> loop_sizes_;
  std::vector<std::uint32_t> piece_of_;
  std::vector<JsNodeId> entries_;     // by piece
  std::vector<std::uint32_t> sizes_;  // by piece
  JsNodeId dispatcher_ = kNone;
};

}  // namespace

void cut_into_pieces(JsFlow& flow, const std::string& variable) { JsCutter(flow, variable).run(); }

}  // namespace reloop::formats
