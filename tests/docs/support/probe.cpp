#include "docs/support/probe.hpp"

namespace ingot_test::support {
namespace {

/// So many probes make one case. On a GPU each compiles kernels, and cases can run side by side.
constexpr std::size_t probes_in_a_case = 8;

class probe_case : public testing::Test {
 public:
  probe_case(probes functions, bool on_gpu, probe_check check)
      : functions_(std::move(functions)), on_gpu_(on_gpu), check_(check) {}

  void TestBody() override {
    if (on_gpu_ && ig::gpu_count() == 0) GTEST_SKIP() << "no GPU";
    check_(functions_, on_gpu_ ? ig::gpu() : ig::cpu);
  }

 private:
  probes functions_;
  bool on_gpu_;
  probe_check check_;
};

}  // namespace

probes_by_area areas() {
  return {{"Arrays", array_probes()}, {"Math", math_probes()},     {"Algorithms", algorithm_probes()},
          {"Dense", dense_probes()},  {"Sparse", sparse_probes()}, {"Signals", signal_probes()}};
}

operands operands_of(ig::dtype type) {
  const auto make = [](ig::dtype kind, const ig::dims& shape, const auto& value_at) {
    return upload(tabulate(kind, shape, [&](std::int64_t i) { return number(value_at(i)); }));
  };
  const auto mixed = [type](std::int64_t i) {
    return number(1 + i * 3 % 4, ig::is_complex(type) ? i % 2 : 0);
  };
  const auto tridiagonal = [type](std::int64_t i) {
    const std::int64_t distance = std::abs(i / 8 - i % 8);
    if (distance == 0) return 4;
    return distance == 1 && type != ig::boolean ? 1 : 0;
  };
  return {.type = type,
          .x = make(type, {8}, mixed),
          .y = make(type, {8}, [](std::int64_t i) { return 1 + i / 3; }),
          .m = make(type, {8, 8}, tridiagonal),
          .maps = make(type, {1, 2, 4, 4}, mixed),
          .picture = make(type, {16, 16, 3}, mixed),
          .indices = make(ig::int64, {8}, [](std::int64_t i) { return i; }),
          .mask = make(ig::boolean, {8}, [](std::int64_t i) { return i % 3; })};
}

testing::AssertionResult roughly_matches(const host_array& actual, const host_array& expected) {
  const auto epsilon = static_cast<double>(limits_of(actual.type).epsilon);
  return matches(actual, expected, {.epsilons = epsilon > 0 ? 1 / std::sqrt(epsilon) : 0, .floor = 1});
}

bool register_cases(const char* suite, const probes_by_area& areas, probe_check check) {
  for (const auto& [area, all] : areas) {
    for (std::size_t first = 0; first < all.size(); first += probes_in_a_case) {
      const std::span part = std::span(all).subspan(first, std::min(probes_in_a_case, all.size() - first));
      for (const bool on_gpu : {false, true}) {
        const std::string name =
            area + std::to_string(first / probes_in_a_case + 1) + (on_gpu ? "/gpu" : "/cpu");
        testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                              [functions = probes(part.begin(), part.end()), on_gpu, check] {
                                return new probe_case(functions, on_gpu, check);
                              });
      }
    }
  }
  return true;
}

}  // namespace ingot_test::support
