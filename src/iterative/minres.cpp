#include "iterative/kernel/minres.hpp"

#include "ingot/eval.hpp"
#include "iterative/method.hpp"

// Paige and Saunders' MINRES. Lanczos vectors u, with v = m u, all have the first residual's norm in m:
//
//   beta[k+1] u[k+1] = a v[k] - alpha u[k] - beta[k] u[k-1]
//
// Rotations turn the tridiagonal matrix of alphas and betas into a triangle of gammas, deltas and epsilons:
//
//   w[k] = (v[k] - epsilon w[k-2] - delta w[k-1]) / gamma,   x += phi w[k]
//
// It minimises the residual's norm in m. The 2-norm comes from r = sine^2 r - phi_bar cosine u[k+1].
namespace ingot::detail::iterative {
namespace {

template <class X>
class lanczos_residual final : public short_recurrence<X> {
 public:
  lanczos_residual(const run& state, array r)
      : short_recurrence<X>(state),
        scalars_(sizeof(krylov::minres_scalars), state.where()),
        u_(std::move(r)),
        last_u_(state.zero()),
        v_(state.precondition(u_)),
        w_(state.zero()),
        last_w_(state.zero()) {
    if (!state.is_plain()) r_ = eval(u_.copy());
    const array weight = state.inner(u_, v_);
    step call("minres start", state.where());
    call.for_each(1, krylov::minres_start<W>{scalars(), call.read<W>(weight)});
  }

  void iterate() override {
    const array vav = extend();
    std::swap(u_, last_u_);
    const array z = run_.precondition(u_);
    if (r_) {
      const array tmt = run_.inner(u_, z);
      step call("minres rotation", run_.where());
      call.for_each(
          1, krylov::minres_rotate<W>{scalars(), call.read<W>(vav), call.read<W>(tmt), run_.control()});
    }
    std::swap(w_, last_w_);
    step call("minres step", run_.where());
    run_.sweep(call, krylov::minres_step<X>{{},
                                            scalars(),
                                            call.read<X>(v_),
                                            call.read<X>(last_w_),
                                            call.write<X>(w_),
                                            call.write<X>(u_),
                                            r_ ? call.write<X>(z) : nullptr,
                                            r_ ? call.write<X>(*r_) : nullptr,
                                            {this->iterates(call)}});
    v_ = z;
  }

 private:
  using W = krylov::wide<X>;
  using short_recurrence<X>::run_;

  krylov::minres_scalars* scalars() const { return scalars_.as<krylov::minres_scalars>(); }

  /// Writes the next Lanczos vector, not yet scaled, over the last. Returns v* a v.
  array extend() {
    const auto [q, vav] = run_.multiply(v_, v_);
    step call("minres lanczos", run_.where());
    run_.sweep(call, krylov::minres_lanczos<X>{{},
                                               scalars(),
                                               call.read<W>(vav),
                                               call.read<X>(q),
                                               call.read<X>(u_),
                                               call.write<X>(last_u_),
                                               run_.is_plain()});
    return vav;
  }

  scalar_store scalars_;
  array u_;
  array last_u_;
  array v_;
  array w_;
  array last_w_;
  /// Only with a preconditioner.
  std::optional<array> r_;
};

}  // namespace
}  // namespace ingot::detail::iterative

namespace ingot::sparse {

using namespace detail::iterative;

krylov_solution minres(const linear_operator& a, const array& b, const krylov_options& options) {
  return solve({.name = "minres", .start = start<lanczos_residual>, .needs_hermitian = true}, a, b, options);
}

}  // namespace ingot::sparse
