#include "graph/components.h"

#include <algorithm>

namespace reloop::graph {

Components find_components(const Digraph& graph) {
  struct Frame {
    Node node;
    std::uint32_t edge;
    std::uint32_t low;
  };
  constexpr std::uint32_t kClosed = kNone - 1;
  Components components;
  components.of.assign(graph.size(), kNone);
  std::vector<std::uint32_t> height(graph.size(), kNone);  // in `open`; or kClosed
  std::vector<Node> open;
  std::vector<Frame> path;
  const auto enter = [&](Node node) {
    height[node] = size_of(open);
    open.push_back(node);
    path.push_back({node, graph.first_edge[node], height[node]});
  };

  for (Node root = 0; root < graph.size(); ++root) {
    if (height[root] == kNone) enter(root);
    while (!path.empty()) {
      Frame& top = path.back();
      if (top.edge < graph.first_edge[top.node + 1]) {
        const Node next = graph.targets[top.edge++];
        if (height[next] == kNone) {
          enter(next);
        } else {
          top.low = std::min(top.low, height[next]);
        }
        continue;
      }
      const Frame done = top;
      path.pop_back();
      if (done.low < height[done.node]) {
        path.back().low = std::min(path.back().low, done.low);
        continue;
      }
      const std::uint32_t component = components.members.add_node();
      for (; open.size() > done.low; open.pop_back()) {
        height[open.back()] = kClosed;
        components.of[open.back()] = component;
        components.members.add_edge(open.back());
      }
    }
  }
  return components;
}

}  // namespace reloop::graph
