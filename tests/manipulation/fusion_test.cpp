#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(ManipulationCost);

/// Evaluating what `make` returns takes this many launches, and allocates the result alone.
void expect_launches(std::int64_t launches, const std::function<ig::array()>& make) {
  const std::int64_t launches_before = ig::counters().launches;
  const std::int64_t allocations_before = ig::memory_stats().allocations;
  ig::eval(make());
  EXPECT_EQ(ig::counters().launches - launches_before, launches);
  EXPECT_EQ(ig::memory_stats().allocations - allocations_before, 1);
}

ig::array stored() { return upload(counting({8, 8})); }

TEST_P(ManipulationCost, JoinsAbsorbPendingParts) {
  const ig::array x = stored();
  expect_launches(2, [&] { return ig::concat({x * 2, x + 1}, 1); });
  expect_launches(2, [&] { return ig::stack({x * 2, x + 1}, 1); });
}

TEST_P(ManipulationCost, TileIsOneLaunch) {
  const ig::array x = stored();
  expect_launches(1, [&] { return ig::tile(x, {2, 3, 4}); });
}

TEST_P(ManipulationCost, RollAndPadCopyBlocks) {
  const ig::array x = stored();
  expect_launches(2, [&] { return ig::roll(x, 3); });
  expect_launches(4, [&] { return ig::roll(x, 3, {0, 1}); });
  expect_launches(2, [&] { return ig::pad(x * 2, 2); });
  expect_launches(5, [&] { return ig::pad(x * 2, 600); });
  expect_launches(5, [&] { return ig::pad(x * 2, 2, {.mode = ig::pad_mode::reflect}); });
}

TEST_P(ManipulationCost, TrianglesDiffAndMeshgridFuse) {
  const ig::array x = stored();
  expect_launches(1, [&] { return ig::tril(x * 2) + ig::triu(x, 1); });
  expect_launches(1, [&] { return ig::diff(x, {.n = 4}) * 2; });
  expect_launches(1, [&] {
    const arrays grids = ig::meshgrid({x(0), x(1)});
    return grids[0] * grids[1];
  });
}

}  // namespace
}  // namespace ingot_test
