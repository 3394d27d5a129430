#include <cmath>
#include <cstring>

#include "direct/cpu/suitesparse.hpp"
#include "ingot/creation.hpp"
#include "ingot/math.hpp"

namespace ingot::detail::direct {
namespace {

class cholmod_cholesky final : public factoriser {
 public:
  cholmod_cholesky(const csr& a, const request& wanted, const order_source& order)
      : wanted_(wanted), places_(*a.places) {
    context_.prepare_for_cholesky(CHOLMOD_GIVEN);
    std::vector<suite_index> unknowns = suite_order(order);
    cholmod_sparse lower = lower_view(empty({0}, double_type(wanted.type), cpu));
    lower.xtype = CHOLMOD_PATTERN;
    factor_ = cholmod_l_analyze_p(&lower, unknowns.data(), nullptr, 0, &context_);
    context_.check(library());
    flops_ = context_.fl;
    entries_ = static_cast<std::int64_t>(context_.lnz);
  }

  ~cholmod_cholesky() override {
    for (cholmod_dense** space : {&solution_, &first_space_, &second_space_})
      cholmod_l_free_dense(space, &context_);
    cholmod_l_free_factor(&factor_, &context_);
  }

  const char* library() const override { return "CHOLMOD"; }

  factor_facts factor(const array& values) override {
    // Read by columns, the rows of a Hermitian matrix are its conjugate.
    const array wide = is_complex(wanted_.type) ? widened(conj(values).copy()) : widened(values);
    cholmod_sparse lower = lower_view(wide);
    const library_call call("cholmod_factorize", flops_, wanted_);
    const without_openmp alone;
    cholmod_l_factorize(&lower, factor_, &context_);
    context_.check(library());
    return {.usable = factor_->minor == factor_->n, .entries = entries_, .type = wide.dtype()};
  }

  array solve(const array& b) override {
    const array wide = widened(b);
    cholmod_dense sides = dense_view(as_input<void>(wide), b.shape(1), b.shape(0), factor_->xtype);
    const array x = empty_like(wide);
    const library_call call("cholmod_solve", solve_flops(entries_, b), wanted_);
    cholmod_l_solve2(CHOLMOD_A, factor_, &sides, nullptr, &solution_, nullptr, &first_space_, &second_space_,
                     &context_);
    context_.check(library());
    std::memcpy(writable<void>(x), solution_->x, x.size() * itemsize(x.dtype()));
    return x.dtype() == b.dtype() ? x : x.astype(b.dtype());
  }

  std::optional<log_determinant> determinant() override {
    const auto* values = static_cast<const double*>(factor_->x);
    const int parts = factor_->xtype == CHOLMOD_COMPLEX ? 2 : 1;
    const auto at = [](const void* list, suite_index i) { return static_cast<const suite_index*>(list)[i]; };
    long double sum = 0;
    if (factor_->is_super == 0) {
      for (suite_index j = 0; j < places_.rows; ++j) sum += std::log(values[parts * at(factor_->p, j)]);
    }
    for (suite_index node = 0; factor_->is_super != 0 && node < static_cast<suite_index>(factor_->nsuper);
         ++node) {
      const suite_index height = at(factor_->pi, node + 1) - at(factor_->pi, node);
      for (suite_index j = 0; j < at(factor_->super, node + 1) - at(factor_->super, node); ++j)
        sum += std::log(values[parts * (at(factor_->px, node) + j * (height + 1))]);
    }
    return log_determinant{1, 2 * static_cast<double>(sum)};
  }

  std::optional<ingot::sparse::triangular_factors> triangles() override {
    cholmod_factor* copy = cholmod_l_copy_factor(factor_, &context_);
    context_.check(library());
    const owned_sparse l(cholmod_l_factor_to_sparse(copy, &context_), {&context_});
    cholmod_l_free_factor(&copy, &context_);
    if (l == nullptr) fail<memory_error>(library(), "a copy of the factors does not fit in memory");
    const auto turned =
        matrix_from_rows(places_.rows, static_cast<const suite_index*>(l->p),
                         static_cast<const suite_index*>(l->i), l->x, double_type(wanted_.type));
    const array order = index_array(static_cast<const suite_index*>(factor_->Perm), places_.rows);
    return {{sparse::matrix_of(sparse::transposed(sparse::csr_of(turned))),
             sparse::matrix_of(sparse::conjugated(sparse::csr_of(turned))),
             order,
             order,
             {},
             {},
             ingot::sparse::method::cholesky,
             cpu}};
  }

 private:
  cholmod_sparse lower_view(const array& values) {
    cholmod_sparse view = places_.transposed_view(values);
    view.stype = -1;
    return view;
  }

  request wanted_;
  suite_pattern places_;
  suite_context context_;
  cholmod_factor* factor_ = nullptr;
  cholmod_dense* solution_ = nullptr;
  cholmod_dense* first_space_ = nullptr;
  cholmod_dense* second_space_ = nullptr;
  double flops_ = 0;
  std::int64_t entries_ = 0;
};

}  // namespace

std::unique_ptr<factoriser> analyze_for_cholmod(const csr& a, const request& wanted,
                                                const order_source& order) {
  return std::make_unique<cholmod_cholesky>(a, wanted, order);
}

}  // namespace ingot::detail::direct
