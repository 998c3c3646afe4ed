#include "structure/split.h"

namespace reloop::structure {

void Splitter::apply(const LimitGraph& limit, const SplitPlan& plan) {
  const std::uint32_t originals = size_of(limit.headers);
  Buckets<Link> links_from;
  links_from.fill(originals, [&](const auto& add) {
    for (const Link& link : limit.links) {
      if (link.from != kNone) add(link.from, link);
    }
  });

  std::vector<std::vector<Node>> bodies(originals);
  List<Node> headers;  // of each instance
  for (const Node header : limit.headers) headers.push_back(header);
  for (const Member member : std::span(plan.members).subspan(originals)) {
    std::vector<Node>& body = bodies[member];
    if (body.empty()) {
      std::vector<Node> latches;
      for (const Link& link : links_from[member]) latches.push_back(link.source);
      body = limits_.body(limit.headers[member], latches);
      for (std::uint32_t i = 0; i < body.size(); ++i) {
        place_[body[i]] = i;
        was_copied_[body[i]] = true;
      }
    }
    headers.push_back(Node{flow_.nodes().size()});
    copy_body(body);
  }

  for (std::uint32_t instance = 0; instance < headers.size(); ++instance) {
    const auto successors = plan.instances.successors(instance);
    std::uint32_t followed = 0;
    for (const Link& link : links_from[plan.members[instance]]) {
      if (!plan.follows(link)) continue;
      const Node source = instance < originals ? link.source : Node{headers[instance] + place_[link.source]};
      const std::uint32_t place = link.edge - flow_.edges_of(link.source)[0];
      flow_.redirect(flow_.edges_of(source)[place], headers[successors[followed++]]);
    }
  }
}

// Edges within the body lead to the copies; the others stay as they are.
void Splitter::copy_body(std::span<const Node> body) {
  const std::uint32_t first = flow_.nodes().size();
  for (const Node node : body) {
    for (const Edge edge : flow_.edges_of(flow_.add_copy(node))) {
      const Node to = flow_.target(edge);
      const bool is_in_body = to < place_.size() && place_[to] < body.size() && body[place_[to]] == to;
      if (is_in_body) flow_.redirect(edge, Node{first + place_[to]});
    }
  }
}

}  // namespace reloop::structure
