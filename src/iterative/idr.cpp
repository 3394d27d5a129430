#include "iterative/kernel/idr.hpp"

#include "iterative/method.hpp"

// Van Gijzen and Sonneveld's IDR(s) with bi-orthogonal vectors, preconditioned on the right. G = a U has s
// columns, each orthogonal to the shadows before its own. An iteration is one product. The first s of a round
// each renew a column k:
//
//   c = (P* G)^-1 P* r over the columns from k on,   u[k] = omega m (r - G c) + U c,   g[k] = a u[k]
//
// take the earlier columns out of both, and step along them until r is orthogonal to shadow k. The last moves
// r to the next, smaller space:
//
//   z = m r,   t = a z,   x += omega z,   r -= omega t
namespace ingot::detail::iterative {
namespace {

/// Sleijpen and van der Vorst's bound, which keeps omega from being so small that accuracy is lost.
constexpr double least_cosine = 0.7;

template <class X>
class induced_reduction final : public short_recurrence<X> {
 public:
  induced_reduction(const run& state, array r)
      : short_recurrence<X>(state),
        shadows_(state.equations.shadows),
        scalars_(sizeof(krylov::idr_scalars<W>), state.where()),
        r_(std::move(r)) {
    step call("idr start", state.where());
    state.sweep(call, krylov::idr_start<X>{{}, scalars(), call.read<X>(r_)});
  }

  void iterate() override {
    const int column = run_.control().iteration % (shadows_ + 1);
    if (column == shadows_) {
      const array z = run_.precondition(r_);
      const array t = run_.multiply(z);
      run_.find_omega(t, r_, least_cosine, &scalars()->omega);
      return advance(z, t, &scalars()->omega, 0);
    }
    renew(column);
    step call("idr shadows", run_.where());
    run_.sweep(call, krylov::idr_project<X>{{}, scalars(), column, shadows_, call.read<X>(g_[column])});
    for (const std::vector<array>* columns : {&g_, &u_}) {
      const array& own = (*columns)[column];
      run_.subtract(own, &own, std::span(*columns).first(column), scalars()->alpha);
    }
    advance(u_[column], g_[column], &scalars()->beta, column + 1);
  }

 private:
  using W = krylov::wide<X>;
  using short_recurrence<X>::run_;

  krylov::idr_scalars<W>* scalars() const { return scalars_.as<krylov::idr_scalars<W>>(); }

  void renew(int column) {
    // In the first round there are no columns to start from.
    if (run_.control().iteration < shadows_) {
      u_.push_back(run_.is_plain() ? r_.copy() : run_.precondition(r_));
      g_.push_back(run_.multiply(u_.back()));
      return;
    }
    // The old column of G is needed no more, so it holds r - G c.
    run_.subtract(g_[column], &r_, std::span(g_).subspan(column), scalars()->c + column);
    const array z = run_.precondition(g_[column]);
    step call("idr direction", run_.where());
    run_.sweep(call, krylov::idr_direction<X>{{},
                                              scalars(),
                                              column,
                                              call.read<X>(z),
                                              {read_group<X>(call, std::span(u_).subspan(column))},
                                              call.write<X>(u_[column])});
    g_[column] = run_.multiply(u_[column]);
  }

  void advance(const array& u, const array& g, const W* length, int next_column) {
    step call("idr step", run_.where());
    run_.sweep(call, krylov::idr_step<X>{{},
                                         scalars(),
                                         length,
                                         next_column,
                                         shadows_,
                                         static_cast<int>(g_.size()),
                                         call.read<X>(u),
                                         call.read<X>(g),
                                         call.write<X>(r_),
                                         {this->iterates(call)}});
  }

  int shadows_;
  scalar_store scalars_;
  array r_;
  std::vector<array> u_;
  std::vector<array> g_;
};

}  // namespace
}  // namespace ingot::detail::iterative

namespace ingot::sparse {

using namespace detail::iterative;

krylov_solution idr(const linear_operator& a, const array& b, const krylov_options& options) {
  return solve({.name = "idr", .start = start<induced_reduction>, .has_shadows = true}, a, b, options);
}

}  // namespace ingot::sparse
