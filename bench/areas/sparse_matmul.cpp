#include "bench/harness/workload.hpp"

namespace bench {
namespace {

using ig::sparse::matrix;

struct factors {
  matrix a;
  matrix b;
};

/// The CPU's grids have half the side, and its graphs an eighth of the vertices.
std::int64_t scale() { return ig::default_device().is_gpu() ? 1 : 2; }

matrix with_random_values(const matrix& a) { return a.with_values(uniform({a.nnz()}, a.dtype())); }

factors squared(const matrix& a) { return {with_random_values(a), with_random_values(a)}; }

matrix cube(std::int64_t side, ig::dtype type = ig::float64) {
  return ig::sparse::poisson({side, side, side}, type);
}

matrix pattern(const ig::dims& shape, const ig::array& rows, const ig::array& columns) {
  return ig::sparse::from_triplets(shape, rows, columns, ig::ones({rows.size()}, ig::float64));
}

/// Row i has one entry, in columns[i].
matrix selection(const ig::array& columns, std::int64_t cols) {
  return pattern({columns.size(), cols}, ig::arange(columns.size()), columns);
}

matrix box_stencil(std::int64_t side) {
  const std::int64_t order = side * side * side;
  const ig::array row = ig::floor_divide(ig::arange(27 * order), 27);
  const ig::array offset = ig::arange(27 * order) % 27;
  const auto moved = [&](std::int64_t stride, std::int64_t step) {
    const ig::array along = ig::floor_divide(row, stride) % side + ig::floor_divide(offset, step) % 3 - 1;
    return ig::clip(along, 0, side - 1) * stride;
  };
  return pattern({order, order}, row, moved(side * side, 9) + moved(side, 3) + moved(1, 1));
}

matrix renumbered(const matrix& a) {
  const matrix shuffle = selection(ig::argsort(uniform({a.rows()})), a.rows());
  return ig::matmul(ig::matmul(shuffle, a), ig::transpose(shuffle));
}

/// Vertex i's degree falls as the square root of i, so the degrees follow a power law of exponent 3.
matrix power_law(std::int64_t order) {
  const auto ends = [&] {
    const ig::array u = uniform({8 * order}, ig::float64);
    return (u * u * order).astype(ig::int64);
  };
  return pattern({order, order}, ends(), ends());
}

/// A level of smoothed aggregation: the first has aggregates of 2^3 points, and the others of 3^3.
factors multigrid(int level, bool restriction, ig::dtype type) {
  std::int64_t side = 200 / scale();
  matrix a = cube(side, type);
  for (std::int64_t width = 2;; width = 3, --level) {
    const std::int64_t coarse = (side + width - 1) / width;
    const ig::array point = ig::arange(a.rows());
    const auto box = [&](std::int64_t stride) {
      return ig::floor_divide(ig::floor_divide(point, stride) % side, width);
    };
    const matrix aggregates =
        selection((box(side * side) * coarse + box(side)) * coarse + box(1), coarse * coarse * coarse);
    a = with_random_values(a);
    const matrix p = ig::matmul(a, aggregates.astype(type));
    if (level == 0 && !restriction) return {a, p};
    factors last{ig::transpose(p), ig::matmul(a, p)};
    if (level == 0) return last;
    a = ig::matmul(last.a, last.b);
    side = coarse;
  }
}

figure time_product(const factors& of, bool planned = false) {
  const ig::sparse::product_plan plan(of.a, of.b);
  const auto product = [&] { return planned ? plan.matmul(of.a, of.b) : ig::matmul(of.a, of.b); };
  const double seconds = median_seconds([&] {
    product();
    ig::synchronize();
  });
  const matrix c = product();
  const ig::array x = uniform({c.cols()}, c.dtype());
  const ig::array expected = ig::matmul(of.a, ig::matmul(of.b, x));
  expect_near((ig::max(ig::abs(ig::matmul(c, x) - expected)) / ig::max(expected)).item<double>(), 0,
              c.dtype() == ig::float64 ? 1e-12 : 1e-4);
  return {seconds, std::string(ig::to_string(c.dtype())) + ig::to_string(c.shape()),
          (of.a.nnz() + of.b.nnz() + c.nnz()) * (ig::itemsize(c.dtype()) + 4)};
}

std::function<figure()> level(int number, bool restriction, ig::dtype type = ig::float64) {
  return [=] { return time_product(multigrid(number, restriction, type)); };
}

const cases sparse_matmul{
    {"S2", [] { return time_product(squared(cube(200 / scale()))); }},
    {"shapes.spgemm.planned", [] { return time_product(squared(cube(200 / scale())), true); }},
    {"shapes.spgemm.box", [] { return time_product(squared(box_stencil(100 / scale()))); }},
    {"shapes.spgemm.renumbered", [] { return time_product(squared(renumbered(cube(128 / scale())))); }},
    {"shapes.spgemm.power_law",
     [] { return time_product(squared(power_law(scale() == 1 ? 1 << 19 : 1 << 16))); }},
    {"shapes.spgemm.small", [] { return time_product(squared(cube(5))); }},
    {"shapes.spgemm.ap0", level(0, false)},
    {"shapes.spgemm.rap0", level(0, true)},
    {"shapes.spgemm.ap0.float32", level(0, false, ig::float32)},
    {"shapes.spgemm.rap0.float32", level(0, true, ig::float32)},
    {"shapes.spgemm.ap1", level(1, false)},
    {"shapes.spgemm.rap1", level(1, true)},
    {"shapes.spgemm.ap3", level(3, false)},
    {"shapes.spgemm.rap3", level(3, true)},
};

}  // namespace
}  // namespace bench
