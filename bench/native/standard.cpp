#include <algorithm>
#include <random>
#include <vector>

#include "bench/harness/cases.hpp"

// The standard library's algorithms, on one thread.
namespace bench {
namespace {

figure sort_copy(std::size_t count) {
  std::mt19937 engine(std::random_device{}());
  std::uniform_real_distribution<float> uniform;
  std::vector<float> values(count);
  for (float& value : values) value = uniform(engine);
  std::vector<float> sorted;
  return {median_seconds([&] {
    sorted = values;
    std::sort(sorted.begin(), sorted.end());
  })};
}

const cases standard{{"C5.sort", [] { return sort_copy(1 << 24); }}};

}  // namespace

std::map<std::string, std::string> about() { return {{"std::sort", __VERSION__}}; }

}  // namespace bench
