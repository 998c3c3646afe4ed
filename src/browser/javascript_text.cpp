// The shown function as JavaScript, with the blocks that each line came from.
#include "browser/page.h"
#include "formats/write/javascript.h"

namespace reloop::browser {
namespace {

std::string line_blocks_json(const formats::JsOutput& output, const formats::Outline& outline) {
  formats::JsonList lines;
  auto mark = output.marks.begin();
  for (std::size_t end = output.text.find('\n'); end != std::string::npos;
       end = output.text.find('\n', end + 1)) {
    formats::JsonList blocks;
    for (; mark != output.marks.end() && mark->offset <= end; ++mark)
      blocks.add(formats::json_string(outline.id(mark->block)));
    lines.add(blocks.array());
  }
  return lines.array();
}

}  // namespace

std::string javascript_json(const formats::Document* document, const formats::FunctionSource& source,
                            const formats::Outline& outline, Graph graph, const EngineOptions& options) {
  formats::JsonList answer;
  std::optional<Error> mistake = catch_failure([&] {
    formats::cover_arguments(source, outline, graph);
    Plan plan;
    if (std::optional<Error> error = Engine(options).structure(graph, plan)) throw Failure(std::move(*error));
    std::optional<formats::JsTags> tags;
    if (document != nullptr && !formats::find_foreign_text(outline)) tags.emplace(*document);
    const std::unique_ptr<formats::JsText> text =
        tags ? formats::js_code(source, outline, *tags) : formats::js_sketch(outline);
    const formats::JsOutput output =
        formats::write_js({.label = source.label, .wants_marks = true}, *text, outline, graph, plan);
    answer.add_string("text", output.text).add("lines", line_blocks_json(output, outline));
    answer.add("sketch", tags ? "false" : "true");
  });
  if (mistake) {
    mistake->offset.reset();  // The block says more to a visitor.
    answer.add_string("mistake", mistake->message());
  }
  return answer.object();
}

}  // namespace reloop::browser
