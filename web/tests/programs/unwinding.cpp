// A program for `rewrite.test.mjs`: destructors, nested handlers and rethrows, whose order shows in one
// number.
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

class Guard {
 public:
  Guard(unsigned& trace, unsigned mark) : trace_(trace), mark_(mark) {}
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() { trace_ = trace_ * 31 + mark_; }

 private:
  unsigned& trace_;
  unsigned mark_;
};

struct Odd {
  int value;
};

[[gnu::noinline]] std::string name_of(int n, unsigned& trace) {
  const Guard guard(trace, 1);
  if (n % 7 == 0) throw std::out_of_range(std::to_string(n));
  if (n % 5 == 0) throw Odd{n};
  if (n % 11 == 0) throw n;
  return std::string(n % 40, 'x');
}

[[gnu::noinline]] void record(int n, std::map<std::string, std::vector<int>>& seen, unsigned& trace) {
  const auto guard = std::make_unique<Guard>(trace, 2);
  try {
    const Guard inner(trace, 3);
    seen[name_of(n, trace)].push_back(n);
  } catch (const Odd& odd) {
    const Guard inner(trace, 4);
    try {
      seen[name_of(odd.value / 5, trace) + "?"].push_back(n);
    } catch (const std::logic_error&) {
      trace += 5;
      throw;
    }
  }
}

}  // namespace

extern "C" unsigned run(int count) {
  unsigned trace = 0;
  std::map<std::string, std::vector<int>> seen;
  for (int n = 1; n <= count; ++n) {
    try {
      record(n, seen, trace);
    } catch (const std::exception& error) {
      trace += std::string(error.what()).size();
    } catch (int value) {
      trace ^= value;
    } catch (...) {
      trace += 6;
    }
  }
  return trace + seen.size();
}
