#include "iterative/kernel/richardson.hpp"

#include "iterative/method.hpp"

// Richardson's iteration:
//
//   z = m r,   x += z,   r -= a z
namespace ingot::detail::iterative {
namespace {

template <class X>
class stationary_iteration final : public short_recurrence<X> {
 public:
  stationary_iteration(const run& state, array r) : short_recurrence<X>(state), r_(std::move(r)) {}

  void iterate() override {
    const array z = run_.precondition(r_);
    const array q = run_.multiply(z);
    step call("richardson step", run_.where());
    run_.sweep(call, krylov::richardson_step<X>{
                         {}, call.read<X>(z), call.read<X>(q), call.write<X>(r_), {this->iterates(call)}});
  }

 private:
  using short_recurrence<X>::run_;

  array r_;
};

}  // namespace
}  // namespace ingot::detail::iterative

namespace ingot::sparse {

using namespace detail::iterative;

krylov_solution richardson(const linear_operator& a, const array& b, const krylov_options& options) {
  return solve({.name = "richardson",
                .start = start<stationary_iteration>,
                .is_flexible = true,
                .is_stationary = true},
               a, b, options);
}

}  // namespace ingot::sparse
