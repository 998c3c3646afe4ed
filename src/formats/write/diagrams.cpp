// The graph that the engine structured, for people: as a tree of shapes, and in Graphviz's DOT.
#include <algorithm>

#include "formats/json_text.h"
#include "formats/read/position.h"
#include "formats/write/structured.h"

namespace reloop::formats {
namespace {

using structure::ShapeKind;

std::string shown_name(std::string_view name) {
  const bool is_plain = !name.empty() && std::none_of(name.begin(), name.end(), [](char c) {
    return static_cast<unsigned char>(c) <= ' ' || c == '"' || c == 0x7f;
  });
  return is_plain ? std::string(name) : json_string(name);
}

std::string node_title(const Outline& outline, const structure::ShownNode& node) {
  if (node.block == kNone) return "(dispatcher)";
  return shown_name(outline.id(node.block)) + (node.is_copy ? " (copy)" : "");
}

// Graphviz reads escapes and HTML entities in a label.
void append_dot_character(std::string& out, char c) {
  if (c == '"' || c == '\\') out += '\\';
  if (c == '&' || c == '<') {
    out += c == '&' ? "&amp;" : "&lt;";
  } else if (c == '\n') {
    out += "\\l";
  } else {
    out += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
}

// Graphviz cannot lay out very wide nodes, and reads at most 16,384 bytes between two quotes. So long lines
// are wrapped, and a long text is a sum of strings.
std::string dot_string(std::string_view text) {
  constexpr std::size_t kWidestLine = 120;
  constexpr std::size_t kLongestPiece = 4'000;
  std::string out = "\"";
  std::size_t column = 0;
  std::size_t piece_start = 0;
  for (const char c : text) {
    const bool starts_character = (c & 0xc0) != 0x80;
    if (starts_character && out.size() - piece_start > kLongestPiece) {
      out += "\" +\n    \"";
      piece_start = out.size();
    }
    if (starts_character && c != '\n' && column++ == kWidestLine) {
      out += "\\l";
      column = 1;
    }
    if (c == '\n') column = 0;
    append_dot_character(out, c);
  }
  return out + '"';
}

std::string words_of(Json list) {
  JsonList words;
  for (const Json item : list.items()) words.add(item.text());
  return words.inside();
}

std::string block_listing(const Outline::Block& block) {
  std::string text = block.param_count == 0 ? "\n" : " (" + words_of(block.params) + ")\n";
  for (const Json item : block.code.items()) text.append("  ").append(item_text(item)).append("\n");
  return block.exit == ir::Exit::Goto ? text : text + "  " + exit_text(block) + "\n";
}

void append_node(std::string& text, const Outline& outline, const structure::ShownNode& node,
                 std::uint32_t number, const std::string& prefix) {
  const std::string listing = node.block == kNone ? "" : block_listing(outline.blocks[node.block]);
  text +=
      "  " + prefix + std::to_string(number) + " [label=" + dot_string(node_title(outline, node) + listing);
  if (node.block == kNone) text += ", shape=diamond";
  if (!node.is_live) text += ", style=dashed, color=gray";
  text += number == outline.entry ? ", peripheries=2];\n" : "];\n";
}

}  // namespace

std::string exit_text(const Outline::Block& block) {
  switch (block.exit) {
    case ir::Exit::If: return "if " + std::string(block.operand.text());
    case ir::Exit::Switch: return "switch " + std::string(block.operand.text());
    case ir::Exit::TailCall: return "return " + std::string(block.operand.text());
    case ir::Exit::Return: return "return " + words_of(block.operand);
    case ir::Exit::Unreachable: return "unreachable";
    case ir::Exit::Throw:
      return (block.rethrows ? "throw_ref " : "throw ") + std::string(block.operand.text());
    case ir::Exit::Try:
    case ir::Exit::Goto: break;
  }
  return {};
}

std::string edge_title(const Outline& outline, const Outline::Block& block, std::uint32_t position) {
  const std::span<const Outline::Edge> edges = outline.edges_of(block);
  if (position >= edges.size()) return {};
  std::string title;
  if (block.exit == ir::Exit::If) title = position == 0 ? "then" : "else";
  if (block.exit == ir::Exit::Switch)
    title = position + 1 == edges.size() ? "default" : outline.case_text(block, position);
  const std::string args = words_of(edges[position].args());
  return args.empty() ? title : title + " (" + args + ")";
}

std::string handler_title(const Outline::Handler& handler) {
  const std::string title = handler.tag ? "catch " + std::string(handler.tag.text()) : "catch all";
  const std::string args = words_of(handler.args());
  return args.empty() ? title : title + " (" + args + ")";
}

std::string write_shapes(const FunctionSource& source, const Outline& outline,
                         const structure::Explanation& shown) {
  constexpr std::array kNames = {"Simple", "Loop", "Multiple", "entry"};
  std::string text = "function " + shown_name(source.label) + "\n";
  for (const structure::Shape& shape : shown.shapes) {
    indented(text, shape.depth + 1).append(kNames[index_of(shape.kind)]);
    if (shape.node != kNone) text += " " + node_title(outline, shown.nodes[shape.node]);
    if (shape.kind == ShapeKind::Simple) {
      JsonList targets;
      for (const std::uint32_t target : shown.nodes[shape.node].successors)
        targets.add(node_title(outline, shown.nodes[target]));
      if (!targets.empty()) text += " -> " + targets.inside();
      JsonList handlers;
      for (const structure::ShownHandler& handler : shown.nodes[shape.node].handlers)
        handlers.add(node_title(outline, shown.nodes[handler.to]));
      if (!handlers.empty()) text += " catch " + handlers.inside();
    }
    text += '\n';
  }
  return text;
}

std::string write_dot(const FunctionSource& source, const Outline& outline,
                      const structure::Explanation& shown, std::optional<std::uint32_t> position) {
  const std::string name = dot_string(shown_name(source.label));
  const std::string prefix = position ? "f" + std::to_string(*position) + "_n" : "n";
  std::string text = (position ? "subgraph cluster_" + prefix : "digraph " + name) + " {\n  label=" + name +
                     "; labelloc=t;\n  node [shape=box, fontname=monospace];\n";
  // Each loop is a cluster. A block's place among the shapes tells the edges that go back.
  std::vector<std::uint32_t> rank(shown.nodes.size(), kNone);
  std::vector<std::uint32_t> loop_depths;
  for (std::uint32_t i = 0; i < shown.shapes.size(); ++i) {
    const structure::Shape& shape = shown.shapes[i];
    for (; !loop_depths.empty() && loop_depths.back() >= shape.depth; loop_depths.pop_back()) text += "  }\n";
    if (shape.kind == ShapeKind::Loop) {
      text += "  subgraph cluster_" + prefix + std::to_string(i) + " { label=loop; style=rounded;\n";
      loop_depths.push_back(shape.depth);
    } else if (shape.kind == ShapeKind::Simple) {
      rank[shape.node] = i;
      append_node(text, outline, shown.nodes[shape.node], shape.node, prefix);
    }
  }
  for (; !loop_depths.empty(); loop_depths.pop_back()) text += "  }\n";
  for (std::uint32_t from = 0; from < shown.nodes.size(); ++from) {
    const structure::ShownNode& node = shown.nodes[from];
    if (rank[from] == kNone) append_node(text, outline, node, from, prefix);
    const auto append_edge = [&](std::uint32_t to, const std::string& title, bool is_handler) {
      text.append("  " + prefix + std::to_string(from)).append(" -> " + prefix + std::to_string(to));
      text += " [label=" + dot_string(title);
      if (is_handler) text += ", color=red, fontcolor=red, arrowhead=empty";
      text += rank[from] == kNone      ? ", style=dashed, color=gray];\n"
              : rank[to] <= rank[from] ? ", style=bold, constraint=false];\n"
                                       : "];\n";
    };
    for (std::uint32_t i = 0; i < node.successors.size(); ++i) {
      append_edge(node.successors[i],
                  node.block == kNone ? "" : edge_title(outline, outline.blocks[node.block], i), false);
    }
    for (const structure::ShownHandler& handler : node.handlers)
      append_edge(handler.to, handler_title(outline.handlers[handler.handler]), true);
  }
  return text + "}\n";
}

}  // namespace reloop::formats
