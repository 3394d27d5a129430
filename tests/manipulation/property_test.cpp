#include "manipulation/model.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(ManipulationModel);

/// Seeded arguments for one case.
class chooser {
 public:
  explicit chooser(int seed) : engine_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }

  ig::dims list(int count, int low, int high) {
    ig::dims values;
    while (values.size() < count) values.push_back(between(low, high));
    return values;
  }

  /// Now and then an axis is empty.
  ig::dims shape(int least_rank) { return list(between(least_rank, 4), between(0, 5) == 0 ? 0 : 1, 5); }

  void check_on(const operation& op, const std::vector<ig::dims>& shapes, ig::dtype type = ig::int32) {
    host_arrays inputs;
    for (const ig::dims& lengths : shapes) inputs.push_back(sample(type, lengths, engine_()));
    check(op, inputs, writable_layouts[engine_() % std::size(writable_layouts)]);
  }

 private:
  std::mt19937_64 engine_;
};

void for_seeds(const std::function<void(chooser&)>& one_case) {
  // On the GPU each new layout is a kernel to compile.
  const int seeds = ig::default_device().is_gpu() ? 12 : 300;
  for (int seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    chooser choose(seed);
    one_case(choose);
  }
}

TEST_P(ManipulationModel, Concat) {
  for_seeds([](chooser& choose) {
    const ig::dims common = choose.shape(1);
    const int axis = choose.between(0, common.size() - 1);
    std::vector<ig::dims> shapes(choose.between(1, 4), common);
    for (ig::dims& shape : shapes) shape[axis] = choose.between(0, 4);
    choose.check_on(model::concat(axis), shapes);
  });
}

TEST_P(ManipulationModel, Stack) {
  for_seeds([](chooser& choose) {
    const ig::dims shape = choose.shape(0);
    const std::vector<ig::dims> shapes(choose.between(1, 4), shape);
    choose.check_on(model::stack(choose.between(0, shape.size())), shapes);
  });
}

TEST_P(ManipulationModel, Tile) {
  for_seeds([](chooser& choose) {
    const ig::dims shape = choose.shape(0);
    choose.check_on(model::tile(choose.list(choose.between(0, 3), 0, 3)), {shape});
  });
}

TEST_P(ManipulationModel, Roll) {
  for_seeds([](chooser& choose) {
    const ig::dims shape = choose.shape(1);
    const ig::dims axes = choose.list(choose.between(0, 4), 0, shape.size() - 1);
    choose.check_on(model::roll(choose.list(axes.size(), -12, 12), axes), {shape});
    choose.check_on(model::roll_flat(choose.between(-99, 99)), {shape});
  });
}

TEST_P(ManipulationModel, RollOverManyAxes) {
  check(model::roll({1, 2, 1, 1, 2, 1}, {0, 1, 2, 3, 4, 5}), {counting({2, 3, 2, 3, 3, 2})});
}

TEST_P(ManipulationModel, Pad) {
  for_seeds([](chooser& choose) {
    const auto mode = static_cast<ig::pad_mode>(choose.between(0, 4));
    const int rank = choose.between(0, 3);
    const ig::dims shape = choose.list(rank, mode == ig::pad_mode::constant ? 0 : 1, 4);
    const int widest = rank == 3 ? 5 : 25;
    std::vector<ig::pad_width> widths(rank);
    for (ig::pad_width& width : widths) width = {choose.between(0, widest), choose.between(0, widest)};
    choose.check_on(model::pad(widths, mode), {shape});
  });
}

TEST_P(ManipulationModel, Triangles) {
  for_seeds([](chooser& choose) {
    const ig::dims shape = choose.shape(2);
    const int k = choose.between(-6, 6);
    choose.check_on(choose.between(0, 1) == 0 ? model::tril(k) : model::triu(k), {shape});
  });
}

TEST_P(ManipulationModel, DiffRoundsAsRepeatedDifferencesDo) {
  for_seeds([](chooser& choose) {
    ig::dims shape = choose.shape(1);
    const int axis = choose.between(0, shape.size() - 1);
    shape[axis] = choose.between(0, 14);
    choose.check_on(model::diff(choose.between(0, 10), axis), {shape}, ig::float32);
  });
}

TEST_P(ManipulationModel, Meshgrid) {
  for_seeds([](chooser& choose) {
    const ig::dims lengths = choose.shape(1);
    const std::vector<ig::dims> shapes(lengths.begin(), lengths.end());
    choose.check_on(model::meshgrid(choose.between(0, lengths.size() - 1)), shapes);
  });
}

TEST_P(ManipulationModel, KeepsEveryType) {
  std::vector<ig::dtype> types(std::begin(ig::all_dtypes), std::end(ig::all_dtypes));
  if (on_gpu()) types = {ig::boolean, ig::float16, ig::complex128};
  const std::vector<ig::pad_width> widths{{1, 2}, {5, 0}};
  for (const operation& op : {model::concat(1), model::stack(1), model::tile({2, 2}), model::roll_flat(5),
                              model::tril(0), model::pad(widths, ig::pad_mode::constant),
                              model::pad(widths, ig::pad_mode::reflect), model::diff(2, 1)}) {
    check_over(op, {{3, 4}, {3, 4}}, types, std::array{layout::broadcast});
  }
}

}  // namespace
}  // namespace ingot_test
