#include <cmumps_c.h>
#include <dmumps_c.h>
#include <smumps_c.h>
#include <zmumps_c.h>

#include <cmath>
#include <mutex>
#include <numbers>

#include "core/immortal.hpp"
#include "direct/cpu/host.hpp"
#include "ingot/math.hpp"

namespace ingot::detail::direct {
namespace {

using ingot::sparse::pivoting;

void call_mumps(SMUMPS_STRUC_C& state) { smumps_c(&state); }
void call_mumps(DMUMPS_STRUC_C& state) { dmumps_c(&state); }
void call_mumps(CMUMPS_STRUC_C& state) { cmumps_c(&state); }
void call_mumps(ZMUMPS_STRUC_C& state) { zmumps_c(&state); }

/// MUMPS keeps part of its state in globals, which all its instances share.
struct one_call_at_a_time : std::mutex {};

// Places in MUMPS's arrays: one less than its manual's numbers.
enum control : std::uint8_t {
  error_stream = 0,
  warning_stream = 1,
  report_stream = 2,
  matching = 5,
  ordering = 6,
  scaling_method = 7,
  plain_system = 8,
  extra_space_percent = 13,
  find_null_pivots = 23,
  find_determinant = 32,
};
enum result : std::uint8_t {
  status = 0,
  negative_pivots = 11,
  null_pivots = 27,
  factor_entries = 28,
  determinant_exponent = 33,
};
enum class job : std::int8_t { end = -2, start = -1, analyze = 1, factor = 2, solve = 3 };
enum failure : std::int8_t { structurally_singular = -6, zero_pivot = -10, not_definite = -40 };

bool needs_more_space(int code) { return code == -8 || code == -9 || code == -17 || code == -20; }
bool is_out_of_memory(int code) { return code == -5 || code == -7 || code == -13 || code == -19; }

/// T is what MUMPS computes in. It has no Hermitian mode, so such a matrix becomes the real symmetric one of
/// twice its order that acts alike on alternating real and imaginary parts.
template <class State, class T>
class mumps_solver final : public factoriser {
 public:
  mumps_solver(const csr& a, const request& wanted, const order_source& order)
      : wanted_(wanted),
        width_(is_complex(wanted.type) && std::is_floating_point_v<T> ? 2 : 1),
        places_(a.places) {
    if (a.rows() * width_ >= INT32_MAX) fail<size_error>(library(), "the order {} is too large", a.rows());
    for_each_entry([&](MUMPS_INT i, MUMPS_INT j, std::int64_t /*source*/, bool /*negated*/) {
      rows_.push_back(i + 1);
      cols_.push_back(j + 1);
    });
    // An order that is made before the rows are matched would not suit them.
    if (wanted.keep_order || !wanted.weak_diagonal) take_order(order(0).unknowns);
    state_.sym = wanted.kind == kind::lu ? 0 : wanted.kind == kind::cholesky ? 1 : 2;
    state_.par = 1;
    state_.comm_fortran = -987654;
    check(run(job::start));
  }

  ~mumps_solver() override { run(job::end); }

  void analyze(const csr& a) {
    choose_settings();
    state_.n = static_cast<MUMPS_INT>(a.rows() * width_);
    state_.nnz = static_cast<MUMPS_INT8>(rows_.size());
    state_.irn = rows_.data();
    state_.jcn = cols_.data();
    state_.perm_in = steps_.data();
    load(a.values);
    int code = run(job::analyze);
    if (code == structurally_singular) {
      state_.icntl[matching] = 0;
      code = run(job::analyze);
    }
    check(code);
    flops_ = state_.rinfog[0];
  }

  const char* library() const override { return "MUMPS"; }

  factor_facts factor(const array& values) override {
    load(values);
    const library_call call("mumps_factor", flops_, wanted_);
    int code = run(job::factor);
    // Pivots that are put off make the factors larger than was foreseen.
    while (needs_more_space(code) && state_.icntl[extra_space_percent] < INT32_MAX / 4) {
      state_.icntl[extra_space_percent] *= 3;
      code = run(job::factor);
    }
    if (code == zero_pivot || code == not_definite) return {.usable = false};
    check(code);
    // A negative count is in millions.
    const std::int64_t count = state_.infog[factor_entries];
    entries_ = (count < 0 ? -count * 1'000'000 : count) / (width_ * width_);
    const bool is_indefinite = wanted_.kind == kind::cholesky && state_.infog[negative_pivots] > 0;
    return {.usable = !is_indefinite && state_.infog[null_pivots] == 0, .entries = entries_};
  }

  array solve(const array& b) override { return solve_system(true, b); }
  std::optional<array> solve_adjoint(const array& b) override { return conj(solve_system(false, conj(b))); }

  std::optional<log_determinant> determinant() override {
    const std::complex<double> mantissa(state_.rinfog[11],
                                        std::is_floating_point_v<T> ? 0 : state_.rinfog[12]);
    const double logarithm =
        std::log(std::abs(mantissa)) + state_.infog[determinant_exponent] * std::numbers::ln2;
    if (width_ == 1) return log_determinant{mantissa / std::abs(mantissa), logarithm};
    return log_determinant{inertia()->negative % 2 == 0 ? 1 : -1, logarithm / 2};
  }

  std::optional<ingot::sparse::inertia> inertia() override {
    const std::int64_t negative = state_.infog[negative_pivots] / width_;
    const std::int64_t zero = state_.infog[null_pivots] / width_;
    return ingot::sparse::inertia{places_->rows - negative - zero, negative, zero};
  }

 private:
  /// Calls visit(row, column, source, negated) for each entry that MUMPS gets, where `source` counts T's.
  template <class Visit>
  void for_each_entry(Visit visit) const {
    const auto* offsets = elements_of<std::int32_t>(places_->offsets);
    const auto* columns = elements_of<std::int32_t>(places_->columns);
    for (MUMPS_INT i = 0; i < places_->rows; ++i) {
      for (std::int64_t k = offsets[i]; k < offsets[i + 1]; ++k) {
        const MUMPS_INT j = columns[k];
        if (j > i && wanted_.kind != kind::lu) break;
        visit(width_ * i, width_ * j, width_ * k, false);
        if (width_ == 1) continue;
        visit(2 * i + 1, 2 * j + 1, 2 * k, false);
        if (j == i) continue;
        visit(2 * i + 1, 2 * j, 2 * k + 1, false);
        visit(2 * i, 2 * j + 1, 2 * k + 1, true);
      }
    }
  }

  void take_order(const std::vector<std::int32_t>& unknowns) {
    steps_.resize(unknowns.size() * width_);
    MUMPS_INT step = 0;
    for (const std::int64_t unknown : unknowns) {
      for (int part = 0; part < width_; ++part) steps_[unknown * width_ + part] = ++step;
    }
  }

  void choose_settings() {
    enum : std::uint8_t { given = 1, minimum_fill = 2, automatic = 7, iterative_scaling = 7 };
    state_.icntl[error_stream] = state_.icntl[warning_stream] = state_.icntl[report_stream] = -1;
    // Its automatic choice may be Scotch, whose threads race.
    state_.icntl[ordering] = !steps_.empty() ? given : wanted_.deterministic ? minimum_fill : automatic;
    if (!steps_.empty()) state_.icntl[matching] = 0;
    // The front has equilibrated, and a scaling from the analysis would not suit later values.
    state_.icntl[scaling_method] = wanted_.careful || wanted_.weak_diagonal ? iterative_scaling : 0;
    state_.icntl[find_determinant] = 1;
    state_.icntl[find_null_pivots] = wanted_.careful && wanted_.kind == kind::hermitian_ldl ? 1 : 0;
    if (wanted_.threshold) state_.cntl[0] = *wanted_.threshold;
    if (wanted_.pivoting == pivoting::none) state_.cntl[0] = 0;
    if (wanted_.careful) state_.cntl[0] = 0.5;
  }

  void load(const array& values) {
    const T* from = elements_of<T>(values);
    values_.clear();
    values_.reserve(rows_.size());
    for_each_entry([&](MUMPS_INT, MUMPS_INT, std::int64_t source, bool negated) {
      values_.push_back(negated ? -from[source] : from[source]);
    });
    state_.a = reinterpret_cast<decltype(state_.a)>(values_.data());
  }

  array solve_system(bool plain, const array& b) {
    const array x = b.copy();
    auto* sides = writable<T>(x);
    const library_call call("mumps_solve", solve_flops(entries_, b), wanted_);
    state_.icntl[plain_system] = plain ? 1 : 0;
    state_.lrhs = state_.n;
    // It counts the elements of the right sides in 32 bits.
    const std::int64_t most = INT32_MAX / state_.n;
    for (std::int64_t first = 0; first < b.shape(0); first += most) {
      state_.nrhs = static_cast<MUMPS_INT>(std::min(most, b.shape(0) - first));
      state_.rhs = reinterpret_cast<decltype(state_.rhs)>(sides + first * state_.n);
      check(run(job::solve));
    }
    return x;
  }

  int run(job task) {
    const std::lock_guard lock(immortal<one_call_at_a_time>());
    state_.job = static_cast<MUMPS_INT>(task);
    call_mumps(state_);
    return state_.infog[status];
  }

  void check(int code) const {
    if (is_out_of_memory(code) || needs_more_space(code))
      fail<memory_error>(library(), "the factors do not fit in memory");
    if (code < 0) fail<device_error>(library(), "it failed with status {}, {}", code, state_.infog[1]);
  }

  request wanted_;
  /// How many of MUMPS's unknowns stand for one of the matrix's.
  int width_;
  std::shared_ptr<const sparse::pattern> places_;
  std::vector<MUMPS_INT> rows_;
  std::vector<MUMPS_INT> cols_;
  std::vector<MUMPS_INT> steps_;
  std::vector<T> values_;
  State state_{};
  double flops_ = 0;
  std::int64_t entries_ = 0;
};

template <class State, class T>
std::unique_ptr<factoriser> analysed_by(const csr& a, const request& wanted, const order_source& order) {
  auto solver = std::make_unique<mumps_solver<State, T>>(a, wanted, order);
  solver->analyze(a);
  return solver;
}

class mumps_backend final : public direct_backend {
 public:
  std::string describe() const override { return "MUMPS " MUMPS_VERSION; }

  bool serves(const request& wanted) const override {
    return wanted.kind != kind::qr && !wanted.open_factors;
  }

  std::unique_ptr<factoriser> analyze(const csr& a, const request& wanted,
                                      const order_source& order) override {
    const bool is_hermitian = wanted.kind == kind::cholesky || wanted.kind == kind::hermitian_ldl;
    switch (is_hermitian ? real_type(wanted.type) : wanted.type) {
      case float32: return analysed_by<SMUMPS_STRUC_C, float>(a, wanted, order);
      case float64: return analysed_by<DMUMPS_STRUC_C, double>(a, wanted, order);
      case complex64: return analysed_by<CMUMPS_STRUC_C, std::complex<float>>(a, wanted, order);
      default: return analysed_by<ZMUMPS_STRUC_C, std::complex<double>>(a, wanted, order);
    }
  }
};

}  // namespace
}  // namespace ingot::detail::direct

INGOT_DEFINE_MODULE(ingot::detail::direct::mumps_backend);
