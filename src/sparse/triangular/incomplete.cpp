#include "sparse/triangular/incomplete.hpp"

#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "sparse/kernel/triangular_teams.hpp"
#include "sparse/triangular/schedule.hpp"

namespace ingot::detail::sparse {
namespace {

using namespace kernel::trisolve;

/// Launches teams about as large as the mean row.
template <int Team = kernel::spmv::warp_size>
struct launch_in_teams {
  template <class Rows>
  void operator()(step& call, const sweep<Rows>& work, const sweep_shape& shape, device gpu) const {
    const std::int64_t entries = shape.rows + (Rows::is_cholesky ? 1 : 2) * shape.entries;
    if constexpr (Team > 4) {
      if (2 * entries <= Team * shape.rows) return launch_in_teams<Team / 2>()(call, work, shape, gpu);
    }
    call.launch(factor_in_teams<Rows, Team>{work}, sweep_blocks(shape, Team, work.threads, gpu));
  }
};

template <bool Cholesky>
csr factor_in_pattern(const char* operation, const csr& a) {
  if (a.rows() == 0) return a;
  const auto lower = schedule_of(*a.places, false);
  const array factors = blank_results(a.entries(), a.type(), a.where());
  const first_bad_row bad(a.where());
  with_index(*a.places, [&]<class I>(I) {
    with_value(a.type(), [&]<class V>(V) {
      step call(operation, a.where());
      const factor_rows<I, V, Cholesky> task{square_view<I>(*a.places, lower->middles, call),
                                             lower->view<I>(call), call.write<V>(a.values.copy()),
                                             call.write<V>(factors), call.write<kernel::i64>(bad.place())};
      run_sweep(call, task, lower->shape, 1, a.type(), a.where(), launch_in_teams<>());
    });
  });
  if (const auto row = bad.get()) {
    fail<singular_error>(operation, "the pivot of row {} is missing, {} or not finite", *row,
                         Cholesky ? "not positive" : "zero");
  }
  return {a.places, factors};
}

}  // namespace

incomplete_factors incomplete_lu(const csr& a) {
  const csr packed = factor_in_pattern<false>("ilu0", a);
  return {packed, false, {"ilu0", packed, {.unit_diagonal = true}}, {"ilu0", packed, {.upper = true}}};
}

incomplete_factors incomplete_cholesky(const csr& a) {
  const csr packed = factor_in_pattern<true>("ic0", a);
  // Through a csr of its own, so that the transposed values are not kept.
  const csr adjoint = conjugated(transposed({packed.places, packed.values}));
  return {packed, true, {"ic0", packed, {}}, {"ic0", adjoint, {.upper = true}}};
}

}  // namespace ingot::detail::sparse

namespace ingot::sparse {

using detail::sparse::incomplete_factors;

namespace {

incomplete_factorization timed(incomplete_factors (*factor)(const detail::sparse::csr&), const matrix& a) {
  const detail::stopwatch clock;
  const auto factors = std::make_shared<incomplete_factors>(factor(detail::sparse::csr_of(a)));
  factors->seconds = clock.seconds();
  return incomplete_factorization(factors);
}

}  // namespace

const incomplete_factors& incomplete_factorization::factors() const {
  if (!factors_) detail::fail<value_error>("incomplete_factorization", "it is a handle to nothing");
  return *factors_;
}

array incomplete_factorization::solve(const array& b) const {
  check_right_side("solve", factors().packed, b);
  return factors().solve(b);
}

matrix incomplete_factorization::l() const {
  const detail::sparse::csr& packed = factors().packed;
  if (factors().is_cholesky) return tril(matrix_of(packed));
  return tril(
      matrix_of(packed).with_values(where(entry_rows(*packed.places) == packed.columns(), 1, packed.values)));
}

matrix incomplete_factorization::u() const {
  return factors().is_cholesky ? adjoint(l()) : triu(matrix_of(factors().packed));
}

incomplete_factorization ilu0(const matrix& a) {
  detail::sparse::check_square("ilu0", a.shape());
  return timed(detail::sparse::incomplete_lu, a);
}

incomplete_factorization ic0(const matrix& a) {
  detail::sparse::check_square("ic0", a.shape());
  return timed(detail::sparse::incomplete_cholesky, a);
}

}  // namespace ingot::sparse
