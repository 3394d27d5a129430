#include "sparse/triangular/system.hpp"

#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "sparse/kernel/triangular_solve.hpp"
#include "sparse/product/types.hpp"
#include "sparse/triangular/schedule.hpp"

namespace ingot::detail::sparse {

using namespace kernel::trisolve;

first_bad_row::first_bad_row(device where) : row_(full({}, INT64_MAX, int64, where)) {}

std::optional<std::int64_t> first_bad_row::get() const {
  const auto row = row_.item<std::int64_t>();
  return row == INT64_MAX ? std::nullopt : std::optional(row);
}

void check_square(std::string_view operation, const dims& shape) {
  if (shape[0] != shape[1]) fail<shape_error>(operation, "the matrix must be square, not of shape {}", shape);
}

void check_right_side(std::string_view operation, const csr& a, const array& b) {
  require_same_device(operation, a.where(), b.device());
  if (b.ndim() < 1 || b.ndim() > 2 || b.shape(0) != a.rows()) {
    fail<shape_error>(operation, "a matrix of shape {} cannot have a right side of shape {}",
                      dims{a.rows(), a.cols()}, b.shape());
  }
}

triangular_system::triangular_system(std::string_view operation, const csr& a,
                                     ingot::sparse::solve_triangular_options options)
    : schedule_(a.rows() == 0 ? nullptr : schedule_of(*a.places, options.upper)),
      values_(empty({schedule_ ? schedule_->shape.entries : 0}, a.type(), a.where())) {
  if (!schedule_) return;
  if (!options.unit_diagonal) diagonal_ = empty({a.rows()}, a.type(), a.where());
  const first_bad_row zero(a.where());
  with_index(*a.places, [&]<class I>(I) {
    with_value(a.type(), [&]<class V>(V) {
      step call("sparse triangle values", a.where());
      call.for_each(values_.size() + (diagonal_ ? a.rows() : 0),
                    gather_triangle<I, V>{
                        square_view<I>(*a.places, schedule_->middles, call), call.read<V>(a.values),
                        call.read<I>(schedule_->row_at), call.read<I>(schedule_->entry_at), values_.size(),
                        call.write<V>(values_), diagonal_ ? call.write<V>(*diagonal_) : nullptr,
                        call.write<kernel::i64>(zero.place())});
    });
  });
  if (const auto row = zero.get()) {
    fail<singular_error>(operation, "the diagonal entry of row {} is zero or missing", *row);
  }
}

array triangular_system::solve(const array& b) const {
  array x = empty(b.shape(), result_type(values_.dtype(), b.dtype()), b.device());
  if (x.size() == 0) return x;
  const array sides = as_type(b, x.dtype());
  const std::int64_t width = x.size() / x.shape(0);
  const auto run = [&]<class I>(I) {
    with_product_types(values_.dtype(), x.dtype(), [&]<class V, class X>(V, X) {
      step call("sparse triangular solve", x.device());
      const substitute<I, V, X> task{schedule_->view<I>(call),
                                     call.read<V>(values_),
                                     diagonal_ ? call.read<V>(*diagonal_) : nullptr,
                                     call.read<X>(sides),
                                     {sides.strides()[0], sides.strides().back()},
                                     call.write<X>(x),
                                     width};
      run_sweep(call, task, schedule_->shape, width, x.dtype(), x.device());
    });
  };
  schedule_->needs.dtype() == int32 ? run(kernel::i32()) : run(kernel::i64());
  return x;
}

namespace {

template <bool Upper, bool UnitDiagonal>
struct kept_system : triangular_system {};

template <bool Upper, bool UnitDiagonal>
array solve_with_kept(const csr& a, const array& b) {
  using kept = kept_system<Upper, UnitDiagonal>;
  return a.derived->get<kept>([&] { return kept{{"solve_triangular", a, {Upper, UnitDiagonal}}}; })->solve(b);
}

}  // namespace
}  // namespace ingot::detail::sparse

namespace ingot {

array sparse::solve_triangular(const matrix& a, const array& b, const solve_triangular_options& options) {
  using namespace detail::sparse;
  check_square("solve_triangular", a.shape());
  const csr rows = csr_of(a);
  check_right_side("solve_triangular", rows, b);
  if (options.upper) {
    return options.unit_diagonal ? solve_with_kept<true, true>(rows, b)
                                 : solve_with_kept<true, false>(rows, b);
  }
  return options.unit_diagonal ? solve_with_kept<false, true>(rows, b)
                               : solve_with_kept<false, false>(rows, b);
}

}  // namespace ingot
