#include "fusion/elementwise_table.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Complex);

/// The operation agrees with long double, whose range is wide enough for the plain formula.
void check_edges(const char* name, ig::dtype type, const numbers& first, const numbers& second = {}) {
  host_arrays inputs;
  for (const numbers& values : {first, second}) {
    if (values.empty()) continue;
    inputs.push_back(tabulate(type, {values.size()}, [&](std::int64_t i) { return values[i]; }));
  }
  check(rule_named(name).as_operation(type), inputs);
}

TEST_P(Complex, NothingOverflowsOrUnderflowsOnTheWay) {
  for (const ig::dtype type : types_where(ig::is_complex)) {
    const long double huge = limits_of(type).highest / 8;
    const long double tiny = limits_of(type).tiniest / limits_of(type).epsilon * 8;
    const numbers edges = {{3 * huge, -4 * huge}, {3 * tiny, 4 * tiny}, {-huge, tiny}, {tiny, huge}};
    for (const char* name : {"abs", "sqrt", "log"}) check_edges(name, type, edges);
    check_edges("sqrt", type, {{8 * huge, 8 * huge}});
    check_edges("log", type, {{8 * huge, 8 * huge}});
    check_edges("divide", type, edges, {{huge, 2 * huge}, {2 * tiny, tiny}, {huge, huge}, {-huge, 1}});
    check_edges("tanh", type, {{1000, 1}, {-1000, 2}, {1e-20, 1e-20}});
    check_edges("exp", type, {{-2000, 1}, {0, 1000}, {std::log(8 * huge) + 0.1L, 0.8}});
  }
}

TEST_P(Complex, TheSignOfZeroPicksTheSideOfTheCut) {
  for (const ig::dtype type : types_where(ig::is_complex)) {
    for (const char* name : {"sqrt", "log"}) check_edges(name, type, {{-4, 0.0}, {-4, -0.0}, {0, 0}, {1, 0}});
  }
}

TEST_P(Complex, InfinitiesFollowC) {
  for (const ig::dtype type : types_where(ig::is_complex)) {
    check_edges("abs", type, {{infinity, quiet_nan}, {1, -infinity}, {quiet_nan, 1}});
    check_edges("sqrt", type, {{infinity, 1}, {-infinity, 1}, {1, infinity}});
    check_edges("exp", type, {{infinity, 0}, {-infinity, 1}, {20000, 0}});
    check_edges("divide", type, {{1, -1}, {1, 1}}, {{0, 0}, {infinity, 0}});
  }
}

}  // namespace
}  // namespace ingot_test
