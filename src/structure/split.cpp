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
  std::vector<Node> headers(limit.headers.begin(), limit.headers.end());
  for (const Member member : std::span(plan.members).subspan(originals)) {
    std::vector<Node>& body = bodies[member];
    if (body.empty()) {
      std::vector<Node> latches;
      for (const Link& link : links_from[member]) latches.push_back(link.source);
      body = limits_.body(limit.headers[member], latches);
      for (std::uint32_t i = 0; i < body.size(); ++i) place_[body[i]] = i, was_copied_[body[i]] = true;
    }
    headers.push_back(flow_.graph.size());
    copy_body(body);
  }

  for (std::uint32_t instance = 0; instance < headers.size(); ++instance) {
    const Node* to = plan.instances.successors(instance).data();
    for (const Link& link : links_from[plan.members[instance]]) {
      if (!plan.follows(link)) continue;
      const Node source = instance < originals ? link.source : headers[instance] + place_[link.source];
      const std::uint32_t edge = flow_.first_edge(source) + link.edge - flow_.first_edge(link.source);
      flow_.graph.targets[edge] = headers[*to++];
    }
  }
}

// Edges within the body lead to the copies; the others stay as they are.
void Splitter::copy_body(std::span<const Node> body) {
  const Node first = flow_.graph.size();
  for (const Node node : body) {
    const Node copy = flow_.add_copy(node);
    for (std::uint32_t edge = flow_.first_edge(copy); edge < flow_.end_edge(copy); ++edge) {
      Node& to = flow_.graph.targets[edge];
      if (to < place_.size() && place_[to] < body.size() && body[place_[to]] == to) to = first + place_[to];
    }
  }
}

}  // namespace reloop::structure
