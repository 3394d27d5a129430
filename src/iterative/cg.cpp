#include "iterative/kernel/cg.hpp"

#include "iterative/method.hpp"

// Conjugate gradients:
//
//   z = m r,   rho = z* r,   p = z + beta p,   q = a p,   alpha = rho / p* q,   x += alpha p,   r -= alpha q
//
// where beta = rho / (the last rho). Flexible CG has beta = -q* z / p* q, which makes p conjugate to the last
// one whatever m did. x takes its step in the next iteration, when p is read anyway.
namespace ingot::detail::iterative {
namespace {

template <class X>
class conjugate_gradients final : public short_recurrence<X> {
 public:
  conjugate_gradients(const run& state, array r, bool is_flexible)
      : short_recurrence<X>(state),
        is_flexible_(is_flexible && !state.is_plain()),
        scalars_(sizeof(scalars), state.where()),
        r_(std::move(r)),
        p_(state.zero()) {}

  void iterate() override {
    if (const array z = before_cast(run_.precondition(r_)); z.dtype() == r_.dtype()) {
      turn_toward<X>(z);
    } else {
      turn_toward<krylov::single<X>>(z);
    }
    const auto [q, curvature] = run_.multiply(p_, p_);
    step call("cg residual", run_.where());
    run_.sweep(call, krylov::cg_descend<X>{{},
                                           scalars_.as<scalars>(),
                                           call.read<W>(curvature),
                                           call.read<X>(q),
                                           call.write<X>(r_),
                                           run_.is_plain()});
    if (is_flexible_) q_ = q;
  }

  array finish(int iterations, int best) override {
    turn<X>(p_);
    return short_recurrence<X>::finish(iterations, best);
  }

 private:
  using W = krylov::wide<X>;
  using scalars = krylov::cg_scalars<W>;
  using short_recurrence<X>::run_;

  template <class Z>
  void turn_toward(const array& z) {
    if (!run_.is_plain()) {
      step call("cg inner product", run_.where());
      run_.sweep(call, krylov::cg_weigh<X, Z>{{},
                                              scalars_.as<scalars>(),
                                              call.read<Z>(z),
                                              call.read<X>(r_),
                                              q_ ? call.read<X>(*q_) : nullptr});
      q_.reset();
    }
    turn<Z>(z);
  }

  template <class Z>
  void turn(const array& z) {
    step call("cg direction", run_.where());
    run_.sweep(call,
               krylov::cg_turn<X, Z>{
                   {}, scalars_.as<scalars>(), call.read<Z>(z), call.write<X>(p_), this->iterates(call)});
  }

  bool is_flexible_;
  scalar_store scalars_;
  array r_;
  array p_;
  std::optional<array> q_;
};

}  // namespace
}  // namespace ingot::detail::iterative

namespace ingot::sparse {

using namespace detail::iterative;

krylov_solution cg(const linear_operator& a, const array& b, const krylov_options& options) {
  return solve({.name = "cg", .start = start<conjugate_gradients, false>, .needs_hermitian = true}, a, b,
               options);
}

krylov_solution fcg(const linear_operator& a, const array& b, const krylov_options& options) {
  return solve({.name = "fcg",
                .start = start<conjugate_gradients, true>,
                .needs_hermitian = true,
                .is_flexible = true},
               a, b, options);
}

}  // namespace ingot::sparse
