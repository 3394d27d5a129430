#include <algorithm>
#include <bit>

#include "core/cuda/data_type.hpp"
#include "core/trace.hpp"
#include "direct/backend.hpp"
#include "direct/cuda/state.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"

namespace ingot::detail::direct {
namespace {

using ingot::sparse::pivoting;
using matrix_view = std::unique_ptr<cudssMatrix, decltype(&cudssMatrixDestroy)>;

cudssDataType_t library_type(dtype type) { return static_cast<cudssDataType_t>(data_type(type)); }

cudssMatrixType_t matrix_type(const request& wanted) {
  const bool has_conjugates = is_complex(wanted.type);
  switch (wanted.kind) {
    case kind::cholesky: return has_conjugates ? CUDSS_MTYPE_HPD : CUDSS_MTYPE_SPD;
    case kind::hermitian_ldl: return has_conjugates ? CUDSS_MTYPE_HERMITIAN : CUDSS_MTYPE_SYMMETRIC;
    case kind::symmetric_ldl: return CUDSS_MTYPE_SYMMETRIC;
    default: return CUDSS_MTYPE_GENERAL;
  }
}

/// cuDSS exchanges rows freely only with its own column ordering. Otherwise it stays inside each supernode,
/// and replaces pivots that are too small.
bool pivots_freely(const request& wanted) { return wanted.careful || wanted.pivoting == pivoting::partial; }

/// Its work is shared out by the nodes of the tree, and solves are quickest with leaves of about 256
/// unknowns.
int tree_levels_for(std::int64_t order) {
  return std::clamp(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order / 256))), 2, 16);
}

class cudss_factoriser final : public factoriser {
 public:
  cudss_factoriser(const sparse::csr& a, const request& wanted, const order_source& order)
      : places_(a.places), wanted_(wanted), state_(a.where(), wanted.type) {
    cudssMatrix_t matrix = nullptr;
    const auto index = library_type(int32);
    cudss_state::check(cudssMatrixCreateCsr(
        &matrix, a.rows(), a.rows(), a.entries(), read(a.offsets()), nullptr, read(a.columns()),
        read(a.values), index, index, library_type(wanted.type), matrix_type(wanted),
        wanted.kind == kind::lu ? CUDSS_MVIEW_FULL : CUDSS_MVIEW_LOWER, CUDSS_BASE_ZERO));
    matrix_.reset(matrix);
    choose_method(order);
    execute(CUDSS_PHASE_ANALYSIS, a.values);
    is_analysed_ = state_.get<int>(CUDSS_DATA_INFO) == 0;
  }

  const char* library() const override { return "cuDSS"; }

  factor_facts factor(const array& values) override {
    if (!is_analysed_) return {.usable = false};
    // The least pivot is an absolute number, so it must follow the matrix's scale.
    const double share = real_type(wanted_.type) == float32 ? 1e-5 : 1e-13;
    const double least = wanted_.kind == kind::cholesky ? 0 : share * max(abs(values)).item<double>();
    state_.configure(CUDSS_CONFIG_PIVOT_EPSILON, least);
    const int no_error = 0;
    state_.set(CUDSS_DATA_INFO, &no_error, sizeof(no_error));
    if (!execute(CUDSS_PHASE_FACTORIZATION, values) || state_.get<int>(CUDSS_DATA_INFO) != 0)
      return {.usable = false};
    return {.entries = state_.get<std::int64_t>(CUDSS_DATA_LU_NNZ),
            .perturbed_pivots = state_.get<int>(CUDSS_DATA_NPIVOTS)};
  }

  array solve(const array& b) override {
    array x = empty(b.shape(), b.dtype(), b.device());

    for (std::int64_t first = 0; first < b.shape(0); first += most_sides) {
      const slice some(first, std::min(first + most_sides, b.shape(0)));
      execute(CUDSS_PHASE_SOLVE, values_, x(some), b(some));
    }
    return x;
  }

 private:
  /// It bounds cuDSS's workspace, which it keeps.
  static constexpr std::int64_t most_sides = 256;

  static const void* read(const array& x) { return address_for_read(x, default_queue(x.device())); }

  static matrix_view columns_at(const void* first, const array& rows) {
    cudssMatrix_t view = nullptr;
    cudss_state::check(cudssMatrixCreateDn(&view, rows.shape(1), rows.shape(0), rows.shape(1), first,
                                           library_type(rows.dtype()), CUDSS_LAYOUT_COL_MAJOR));
    return {view, cudssMatrixDestroy};
  }

  void choose_method(const order_source& order) {
    if (wanted_.pivoting == pivoting::none) state_.configure(CUDSS_CONFIG_PIVOT_TYPE, CUDSS_PIVOT_NONE);
    if (pivots_freely(wanted_)) {
      state_.configure(CUDSS_CONFIG_REORDERING_ALG, CUDSS_REORDERING_ALG_BTF_COLAMD);
      if (wanted_.threshold) state_.configure(CUDSS_CONFIG_PIVOT_THRESHOLD, *wanted_.threshold);
    } else if (wanted_.kind == kind::lu && wanted_.weak_diagonal && !wanted_.keep_order &&
               wanted_.pivoting != pivoting::none) {
      // A matching moves the columns, so the order must be found after it.
      state_.configure(CUDSS_CONFIG_MATCHING_ALG, CUDSS_MATCHING_ALG_MAX_DIAG_PRODUCT);
    } else {
      const int levels = tree_levels_for(places_->rows);
      const elimination_order& chosen = order(levels);
      state_.configure(CUDSS_CONFIG_ND_NLEVELS, levels);
      state_.set(CUDSS_DATA_USER_PERM, chosen.unknowns.data(), chosen.unknowns.size() * sizeof(std::int32_t));
      state_.set(CUDSS_DATA_USER_ND_PARTITION_TREE, chosen.tree.data(),
                 chosen.tree.size() * sizeof(std::int32_t));
    }
  }

  /// Every phase wants a right side and a solution, though only a solve looks at them.
  bool execute(int phase, const array& values) {
    const array unused = empty({1, places_->rows}, wanted_.type, values.device());
    return execute(phase, values, unused, unused);
  }

  bool execute(int phase, const array& values, const array& x, const array& b) {
    queue& stream = default_queue(values.device());
    values_ = values;
    read(places_->offsets);
    read(places_->columns);
    cudss_state::check(cudssMatrixSetValues(matrix_.get(), read(values)));
    const matrix_view sides = columns_at(read(b), b);
    const matrix_view solutions = columns_at(address_for_write(x, stream), x);
    report_launch(values.device(), {}, [] { return "cuDSS"; });
    return state_.execute(phase, matrix_.get(), solutions.get(), sides.get());
  }

  std::shared_ptr<const sparse::pattern> places_;
  request wanted_;
  array values_;
  matrix_view matrix_{nullptr, cudssMatrixDestroy};
  cudss_state state_;
  /// A fault on the device shows only in the data's status.
  bool is_analysed_ = false;
};

class cudss_solvers final : public direct_backend {
 public:
  /// Releases whose calls differ have the same soname.
  cudss_solvers() {
    int major = 0;
    int minor = 0;
    cudssGetProperty(MAJOR_VERSION, &major);
    cudssGetProperty(MINOR_VERSION, &minor);
    if (major != CUDSS_VERSION_MAJOR || minor != CUDSS_VERSION_MINOR) {
      throw module_error(fmt::format("cuDSS {}.{} was found, and Ingot was built for {}.{}", major, minor,
                                     CUDSS_VERSION_MAJOR, CUDSS_VERSION_MINOR));
    }
  }

  std::string describe() const override {
    return fmt::format("cuDSS {}.{}.{}", CUDSS_VERSION_MAJOR, CUDSS_VERSION_MINOR, CUDSS_VERSION_PATCH);
  }
  void clear_caches() override { cudss_state::clear_handles(); }

  bool serves(const request& wanted) const override {
    if (wanted.kind == kind::qr || wanted.open_factors || wanted.pivoting == pivoting::symmetric)
      return false;
    // cuDSS 0.8's deterministic mode now and then stops with an illegal instruction, which ends the GPU's
    // context.
    if (wanted.deterministic) return false;
    if (pivots_freely(wanted)) return wanted.kind == kind::lu && !wanted.keep_order;
    return !wanted.threshold;
  }

  std::unique_ptr<factoriser> analyze(const sparse::csr& a, const request& wanted,
                                      const order_source& order) override {
    return std::make_unique<cudss_factoriser>(a, wanted, order);
  }
};

}  // namespace
}  // namespace ingot::detail::direct

INGOT_DEFINE_MODULE(ingot::detail::direct::cudss_solvers);
