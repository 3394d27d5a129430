#include "support/test.hpp"

// In-place updates of sub-matrices that have a leading dimension.
namespace ingot_test {
namespace {

using ig::slice;
using real = long double;

constexpr std::int64_t rows = 37;
constexpr std::int64_t columns = 101;

/// A block that starts at (2, 3) in a wider and taller parent.
struct sub_matrix {
  host_array parent_values;
  ig::array parent;
  ig::array block;

  sub_matrix(ig::dtype type, std::int64_t leading, std::uint64_t seed, domain from = domain::small)
      : parent_values(sample(type, {rows + 5, leading}, seed, from)),
        parent(upload(parent_values)),
        block(parent(slice(2, 2 + rows), slice(3, 3 + columns))) {}

  number& at(std::int64_t row, std::int64_t column) {
    return parent_values.values[(row + 2) * parent_values.shape[1] + column + 3];
  }
};

/// `update` is one kernel, allocates nothing, gives `rule` inside y's block, and changes nothing else.
void check_update(ig::dtype type, domain from, void (*update)(ig::array y, ig::array x, ig::array v),
                  real (*rule)(real y, real x, real v)) {
  sub_matrix y(type, 128, 1, from);
  sub_matrix x(type, 109, 2, from);
  sub_matrix v(type, 200, 3, from);
  const work_meter meter;
  update(y.block, x.block, v.block);
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_EQ(meter.allocations(), 0);
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t j = 0; j < columns; ++j) {
      y.at(i, j) = rule(y.at(i, j).real(), x.at(i, j).real(), v.at(i, j).real());
    }
  }
  for (const sub_matrix* each : {&y, &x, &v}) EXPECT_TRUE(matches(each->parent, each->parent_values)) << type;
}

DEVICE_SUITE(MathUpdates);

TEST_P(MathUpdates, MultiplyAdds) {
  constexpr int a = 3;
  constexpr int b = -2;
  for (const ig::dtype type : {ig::int32, ig::float32}) {
    // clang-format off
    check_update(type, domain::small, [](auto y, auto, auto) { y.assign(a * y + b); },
                 [](real y, real, real) { return a * y + b; });
    check_update(type, domain::small, [](auto y, auto x, auto) { y *= a * x + b; },
                 [](real y, real x, real) { return y * (a * x + b); });
    check_update(type, domain::small, [](auto y, auto x, auto v) { y += x * v; },
                 [](real y, real x, real v) { return y + x * v; });
    check_update(type, domain::small, [](auto y, auto x, auto v) { y += x * (a * v + b); },
                 [](real y, real x, real v) { return y + x * (a * v + b); });
    // clang-format on
  }
}

TEST_P(MathUpdates, ThresholdedError) {
  constexpr float t = 1;
  constexpr float off = 0.25F;
  constexpr float on = 4;
  // Whole numbers reach the threshold exactly; the others round.
  for (const domain from : {domain::small, domain::ordinary}) {
    check_update(
        ig::float32, from,
        [](auto error, auto ideal, auto v) {
          error.assign(ig::where(ideal > t, ig::where(v < t, (1 - v) * off, 1 - v),
                                 ig::where(v > t, v * v * on, v * v)));
        },
        [](real, real ideal, real v) -> real {
          if (ideal > t) return (1 - v) * (v < t ? off : 1);
          return v * v * (v > t ? on : 1);
        });
  }
}

}  // namespace
}  // namespace ingot_test
