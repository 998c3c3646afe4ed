#include "formats/read/profile_json.h"

#include "formats/literals.h"
#include "formats/read/fields.h"

namespace reloop::formats {
namespace {

std::uint64_t profile_number(Json value) {
  const std::optional<Integer> number = parse_integer(value.word());
  if (!number || number->negative)
    value.fail("expected an integer that is 0 or more, not " + quote(value.word()));
  return number->magnitude;
}

}  // namespace

passes::Profile read_profile(std::string_view text) {
  constexpr std::uint32_t kDepth = 8;
  passes::Profile profile;
  std::vector<Error> mistakes = mistakes_of([&] {
    const JsonDocument document(text, kDepth);
    const Json root = document.root();
    Json version, fingerprint, counts;
    read_fields(root, "a profile",
                {{"version", &version}, {"fingerprint", &fingerprint}, {"counts", &counts}});
    if (version && version.count() != 1)
      version.fail("this reloop reads version 1, not " + std::string(version.text()));
    profile.fingerprint = profile_number(required(fingerprint, root, "a profile", "fingerprint"));
    for (const Json count : required(counts, root, "a profile", "counts").items()) {
      profile.counts.push_back(profile_number(count));
    }
  });
  if (mistakes.empty()) return profile;
  // Its place must not be taken for one in the input.
  place_errors(text, mistakes);
  fail("in the profile, " + mistakes.front().message());
}

}  // namespace reloop::formats
