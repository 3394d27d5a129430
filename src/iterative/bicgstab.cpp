#include "iterative/kernel/bicgstab.hpp"

#include "ingot/eval.hpp"
#include "iterative/method.hpp"

// BiCGStab, preconditioned on the right, with the first residual as its shadow:
//
//   p = r + beta (p - omega v),   y = m p,   v = a y,   alpha = rho / shadow* v,   r -= alpha v,
//   z = m r,   t = a z,   omega = t* r / t* t,   x += alpha y + omega z,   r -= omega t,   rho = shadow* r
//
// where beta = (rho / the last rho) (alpha / omega).
namespace ingot::detail::iterative {
namespace {

template <class X>
class stabilized_bicg final : public short_recurrence<X> {
 public:
  stabilized_bicg(const run& state, array r)
      : short_recurrence<X>(state),
        scalars_(sizeof(scalars), state.where()),
        r_(std::move(r)),
        shadow_(eval(r_.copy())),
        p_(eval(r_.copy())) {}

  void iterate() override {
    auto* const s = scalars_.as<scalars>();
    if (v_) {
      step call("bicgstab direction", run_.where());
      run_.sweep(call,
                 krylov::bicgstab_turn<X>{{}, s, call.read<X>(r_), call.read<X>(*v_), call.write<X>(p_)});
      v_.reset();
    }
    const array y = run_.precondition(p_);
    const auto [v, shadow_v] = run_.multiply(y, shadow_);
    step half("bicgstab half step", run_.where());
    run_.sweep(half, krylov::bicgstab_half_step<X>{
                         {}, s, half.read<W>(shadow_v), half.read<X>(v), half.write<X>(r_)});
    const array z = run_.precondition(r_);
    const array t = run_.multiply(z);
    run_.find_omega(t, r_, 0, &s->omega);
    step full("bicgstab full step", run_.where());
    run_.sweep(full, krylov::bicgstab_full_step<X>{{},
                                                   s,
                                                   full.read<X>(y),
                                                   full.read<X>(z),
                                                   full.read<X>(t),
                                                   full.read<X>(shadow_),
                                                   full.write<X>(r_),
                                                   {this->iterates(full)}});
    v_ = v;
  }

 private:
  using W = krylov::wide<X>;
  using scalars = krylov::bicgstab_scalars<W>;
  using short_recurrence<X>::run_;

  scalar_store scalars_;
  array r_;
  array shadow_;
  array p_;
  std::optional<array> v_;
};

}  // namespace
}  // namespace ingot::detail::iterative

namespace ingot::sparse {

using namespace detail::iterative;

krylov_solution bicgstab(const linear_operator& a, const array& b, const krylov_options& options) {
  return solve({.name = "bicgstab", .start = start<stabilized_bicg>}, a, b, options);
}

}  // namespace ingot::sparse
