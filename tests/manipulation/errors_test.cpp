#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(ManipulationErrors);
GPU_SUITE(ManipulationDevices);

ig::array matrix() { return ig::ones({2, 3}); }

TEST_P(ManipulationErrors, Concat) {
  EXPECT_FAILS(value, "concat: needs at least one", ig::concat({}));
  EXPECT_FAILS(shape, "(2, 3) and (2, 4) of arrays 0 and 2",
               ig::concat({matrix(), matrix(), ig::ones({2, 4})}));
  EXPECT_FAILS(shape, "(2, 3) and (3,)", ig::concat({matrix(), ig::ones({3})}));
  EXPECT_FAILS(shape, "(2, 3) and (2, 1)", ig::concat({matrix(), ig::ones({2, 1})}));
  EXPECT_FAILS(shape, "use stack", ig::concat({ig::asarray(1), ig::asarray(2)}));
  EXPECT_FAILS(index, "concat", ig::concat({matrix()}, 2));
  const ig::array vast = ig::broadcast_to(ig::asarray(true), {std::int64_t{1} << 56});
  EXPECT_FAILS(size, "concat", ig::concat(arrays(200, vast)));
}

TEST_P(ManipulationErrors, Stack) {
  EXPECT_FAILS(value, "stack: needs at least one", ig::stack({}));
  EXPECT_FAILS(shape, "(2, 3) and (1, 3)", ig::stack({matrix(), ig::ones({1, 3})}));
  EXPECT_FAILS(index, "stack", ig::stack({matrix()}, -4));
  EXPECT_FAILS(shape, "stack", ig::stack({ig::ones(ig::dims::filled(ig::max_rank, 1))}));
}

TEST_P(ManipulationErrors, Tile) {
  EXPECT_FAILS(value, "(2, -1)", ig::tile(matrix(), {2, -1}));
  EXPECT_FAILS(size, "tile", ig::tile(matrix(), INT64_MAX));
  EXPECT_FAILS(size, "tile", ig::tile(matrix(), {INT32_MAX, INT32_MAX}));
}

TEST_P(ManipulationErrors, Roll) {
  EXPECT_FAILS(value, "(1, 2)", ig::roll(matrix(), {1, 2}));
  EXPECT_FAILS(value, "(1, 2, 3)", ig::roll(matrix(), {1, 2, 3}, {0, 1}));
  EXPECT_FAILS(index, "roll", ig::roll(matrix(), 1, 2));
}

TEST_P(ManipulationErrors, Pad) {
  EXPECT_FAILS(value, "(-1, -1)", ig::pad(matrix(), -1));
  EXPECT_FAILS(shape, "(2, 3)", ig::pad(matrix(), {{1, 1}, {1, 1}, {1, 1}}));
  EXPECT_FAILS(shape, "(0, 3)", ig::pad(ig::ones({0, 3}), 1, {.mode = ig::pad_mode::edge}));
  EXPECT_FAILS(size, "pad", ig::pad(matrix(), INT64_MAX));
  EXPECT_FAILS(value, "pad: ", ig::pad(ig::ones({2}, ig::uint8), 1, {.value = 256}));
  EXPECT_FAILS(type, "pad: ", ig::pad(matrix(), 0, {.value = std::complex(0.0, 1.0)}));
}

TEST_P(ManipulationErrors, TrianglesAndDiff) {
  EXPECT_FAILS(shape, "tril", ig::tril(ig::ones({3})));
  EXPECT_FAILS(shape, "triu", ig::triu(ig::asarray(1)));
  EXPECT_FAILS(value, "diff", ig::diff(matrix(), {.n = -1}));
  EXPECT_FAILS(shape, "diff", ig::diff(ig::asarray(1)));
  EXPECT_FAILS(index, "diff", ig::diff(matrix(), {.axis = 2}));
}

TEST_P(ManipulationErrors, Meshgrid) {
  EXPECT_FAILS(shape, "array 1 has shape (2, 3)", ig::meshgrid({ig::arange(2), matrix()}));
  EXPECT_FAILS(shape, "meshgrid", ig::meshgrid(arrays(ig::max_rank + 1, ig::arange(1))));
  EXPECT_FAILS(size, "meshgrid", ig::meshgrid(arrays(20, ig::arange(100))));
}

TEST_P(ManipulationDevices, MustNotMix) {
  const arrays mixed{ig::ones({2}), ig::ones({2}, ig::float64, ig::cpu)};
  EXPECT_FAILS(device, "concat", ig::concat(mixed));
  EXPECT_FAILS(device, "stack", ig::stack(mixed));
  EXPECT_FAILS(device, "meshgrid", ig::meshgrid(mixed));
}

}  // namespace
}  // namespace ingot_test
