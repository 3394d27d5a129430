#include "direct/plan.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "ingot/creation.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/direct.hpp"
#include "ingot/sparse/ordering.hpp"
#include "ingot/sparse/spgemm.hpp"

namespace ingot::detail::direct {
namespace {

/// For a matrix with no entries, which no library takes.
class nothing_to_factor final : public factoriser {
 public:
  nothing_to_factor(const csr& a, kind how) : cols_(a.cols()), how_(how) {}

  const char* library() const override { return "Ingot"; }

  factor_facts factor(const array& /*values*/) override {
    if (how_ == kind::qr) return {.rank = 0};
    return {.usable = cols_ == 0};
  }

  array solve(const array& b) override { return zeros({b.shape(0), cols_}, b.dtype(), b.device()); }
  std::optional<log_determinant> determinant() override { return log_determinant{}; }
  std::optional<ingot::sparse::inertia> inertia() override { return ingot::sparse::inertia{.zero = cols_}; }

 private:
  std::int64_t cols_;
  kind how_;
};

/// The pattern of a^H a or of a a^H, whichever is smaller. QR's r is its Cholesky factor.
std::shared_ptr<const sparse::pattern> gram_pattern(const std::shared_ptr<const sparse::pattern>& places) {
  const csr unit{places, ones(places->columns.shape(), float32, places->columns.device()).copy()};
  const auto a = sparse::matrix_of(unit);
  const auto turned = sparse::matrix_of(sparse::transposed(unit));
  return sparse::csr_of(a.rows() >= a.cols() ? matmul(turned, a) : matmul(a, turned)).places;
}

}  // namespace

plan::plan(std::string_view operation, const ingot::sparse::matrix& a, solve_options options)
    : options_(std::move(options)) {
  const csr rows = sparse::csr_of(a);
  if (sparse::index_type_for(rows.rows(), rows.cols(), rows.entries()) != int32) {
    fail<size_error>(operation, "a {} x {} matrix with {} entries is past the limit of 2^31 - 2 for each",
                     rows.rows(), rows.cols(), rows.entries());
  }
  check_options(operation, rows, options_);
  given_ = rows.places;
  places_ = rows.offsets().dtype() == int32
                ? given_
                : sparse::make_pattern(rows.rows(), rows.cols(), rows.offsets(), rows.columns());
  // They are read later, and the caller may write to them meanwhile.
  for (auto* held : {&options_.ordering.permutation, &options_.null_space}) {
    if (*held) *held = (*held)->copy();
  }
}

void plan::announce(std::string_view phase) const {
  if (options_.progress) options_.progress(phase);
}

csr plan::accept(std::string_view operation, const ingot::sparse::matrix& a) const {
  csr rows = sparse::csr_of(a);
  if (rows.places == places_) return rows;
  require_same_device(operation, places_->offsets.device(), rows.where());
  if (rows.places != given_ && !same_places(*places_, *rows.places)) {
    fail<value_error>(operation, "the {} x {} matrix with {} entries has not the pattern that was analysed",
                      rows.rows(), rows.cols(), rows.entries());
  }
  return {places_, rows.values};
}

const elimination_order& plan::order(bool for_qr, int tree_levels, double& seconds) {
  const std::lock_guard lock(order_mutex_);
  if (const auto known = orders_.find({for_qr, tree_levels}); known != orders_.end()) return known->second;
  announce("order");
  const stopwatch clock;
  const auto graph = for_qr ? gram_pattern(places_) : places_;
  const auto made =
      orders_.emplace(std::pair(for_qr, tree_levels), order_unknowns(*graph, options_.ordering, tree_levels));
  seconds += clock.seconds();
  announce("analyze");
  return made.first->second;
}

analysed plan::take(const rung& way, const csr& a, const array& values) {
  std::optional<analysed> spare;
  {
    const std::lock_guard lock(spare_mutex_);
    if (spare_ && (spare_->way == way || !way.wanted.open_factors)) spare.swap(spare_);
  }
  if (spare && spare->way == way) return std::move(*spare);
  spare.reset();

  analysed made{way, nullptr};
  if (a.entries() == 0) {
    made.library = std::make_unique<nothing_to_factor>(a, way.wanted.kind);
    return made;
  }
  announce("analyze");
  const stopwatch clock;
  const auto places =
      way.where == a.where()
          ? places_
          : sparse::make_pattern(a.rows(), a.cols(), a.offsets().to(way.where), a.columns().to(way.where));
  const order_source source = [&](int tree_levels) -> const elimination_order& {
    const elimination_order& found = order(way.wanted.kind == kind::qr, tree_levels, made.ordering_seconds);
    made.ordering = found.method;
    return found;
  };
  made.library = backend_for(way, a, options_).analyze({places, values}, way.wanted, source);
  made.seconds = clock.seconds();
  return made;
}

void plan::keep_spare(analysed unused) {
  const std::lock_guard lock(spare_mutex_);
  spare_ = std::move(unused);
}

}  // namespace ingot::detail::direct
