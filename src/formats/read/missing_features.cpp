#include "formats/read/missing_features.h"

#include "formats/read/line.h"
#include "support/pattern.h"

namespace reloop::formats {
namespace {

struct MissingFeature {
  std::string_view name;
  std::string_view instructions;  // patterns, with spaces between them
  std::string_view types;
};

constexpr MissingFeature kMissingFeatures[] = {
    {"wide arithmetic", "i64.add128 i64.sub128 i64.mul_wide_s i64.mul_wide_u", ""},
    {"stack switching", "cont.* suspend resume resume_throw resume_throw_ref", "contref nullcontref"},
    {"half-precision floats (FP16)", "f16x8.* f32.load_f16 f32.store_f16 f32x4.promote_low_f16x8", ""},
    {"strings (stringref)", "string.* stringview_*", "stringref"},
    {"memory control", "memory.discard", ""},
    {"shared-everything threads", "global.atomic.* table.atomic.* ref.i31_shared pause", ""},
};

void refuse_missing(Json source, std::string_view word, std::string_view MissingFeature::* column) {
  std::vector<std::string_view> patterns;
  for (const MissingFeature& feature : kMissingFeatures) {
    split_words(feature.*column, patterns);
    for (const std::string_view pattern : patterns) {
      if (matches_pattern(word, pattern))
        source.fail(quote(word) + " needs " + std::string(feature.name) + ", a feature that is not supported",
                    word);
    }
  }
}

}  // namespace

void refuse_missing_instruction(Json source, std::string_view word) {
  refuse_missing(source, word, &MissingFeature::instructions);
}

void refuse_missing_type(Json source, std::string_view word) {
  refuse_missing(source, word, &MissingFeature::types);
}

}  // namespace reloop::formats
