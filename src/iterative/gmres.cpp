#include "iterative/kernel/gmres.hpp"

#include "ingot/eval.hpp"
#include "iterative/method.hpp"

// One cycle of GMRES, preconditioned on the right so that its residual is the true one:
//
//   w = a m v[k],   h = (V* V)^-1 V* w,   v[k+1] = (w - V h) / |w - V h|,   x = m V argmin |r - H y|
//
// With 2 I - V* V for that inverse, errors in orthogonality do not build up, as they do in classical
// Gram-Schmidt, yet the basis is read only twice and no inner product waits for another. Flexible GMRES keeps
// each z[k] = m v[k], and has x = Z y.
namespace ingot::detail::iterative {
namespace {

template <class X>
class minimal_residual final : public recurrence {
 public:
  minimal_residual(const run& state, array r, bool is_flexible)
      : run_(state),
        is_flexible_(is_flexible),
        side_(state.equations.restart + 1),
        triangle_(small::at(0, state.equations.restart)),
        scalars_((2 * triangle_ + 4 * side_ + 1) * sizeof(W), state.where()),
        basis_{eval(std::move(r) * (1 / state.control().first_residual))} {}

  void iterate() override {
    const array z = run_.precondition(basis_.back());
    if (is_flexible_) preconditioned_.push_back(z);
    const array w = run_.multiply(z);
    const small dense = arrays();
    const int k = run_.control().iteration;
    for (int first = 0; first <= k; first += krylov::group_size) {
      step call("gmres inner products", run_.where());
      run_.sweep(call, krylov::gmres_project<X>{{},
                                                dense,
                                                read_group<X>(call, std::span(basis_).subspan(first)),
                                                first,
                                                call.read<X>(basis_.back()),
                                                call.read<X>(w)});
    }
    step("gmres column", run_.where()).for_each(k + 1, krylov::gmres_correct<W>{dense, run_.control()});
    run_.subtract(w, &w, basis_, dense.triangle + small::at(0, k), dense.squared_norm);
    step call("gmres basis vector", run_.where());
    run_.sweep(call, krylov::gmres_extend<X>{{}, dense, call.write<X>(w)});
    basis_.push_back(w);
  }

  array finish(int iterations, int /*best*/) override {
    const small dense = arrays();
    step("gmres substitution", run_.where()).for_each(1, krylov::gmres_substitute<W>{dense, iterations});
    // The last basis vector has no part in the sum.
    const array sum = basis_.back();
    run_.subtract(sum, nullptr, std::span(is_flexible_ ? preconditioned_ : basis_).first(iterations),
                  dense.side);
    return is_flexible_ ? sum : run_.precondition(sum);
  }

 private:
  using W = krylov::wide<X>;
  using small = krylov::arnoldi<W>;

  small arrays() const {
    W* const first = scalars_.as<W>();
    W* const vectors = first + 2 * triangle_;
    return {first,
            first + triangle_,
            vectors,
            vectors + side_,
            vectors + 2 * side_,
            vectors + 3 * side_,
            reinterpret_cast<double*>(vectors + 4 * side_)};
  }

  const run& run_;
  bool is_flexible_;
  /// The lengths of the small vectors and triangles.
  std::int64_t side_;
  std::int64_t triangle_;
  scalar_store scalars_;
  std::vector<array> basis_;
  std::vector<array> preconditioned_;
};

}  // namespace
}  // namespace ingot::detail::iterative

namespace ingot::sparse {

using namespace detail::iterative;

krylov_solution gmres(const linear_operator& a, const array& b, const krylov_options& options) {
  return solve({.name = "gmres", .start = start<minimal_residual, false>, .has_restart = true}, a, b,
               options);
}

krylov_solution fgmres(const linear_operator& a, const array& b, const krylov_options& options) {
  return solve(
      {.name = "fgmres", .start = start<minimal_residual, true>, .is_flexible = true, .has_restart = true}, a,
      b, options);
}

}  // namespace ingot::sparse
