#include "linalg/cpu/lapack.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/immortal.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"
#include "ingot/linalg/status.hpp"
#include "linalg/spectral/backend.hpp"

namespace ingot::detail::dense {
namespace {

template <class T>
using real_of = decltype(std::abs(T{}));

template <class T>
T* writable(const array& x) {
  return static_cast<T*>(address_for_write(x, current_queue(cpu)));
}

/// Lengths of LAPACK's three kinds of scratch. They are doubles so that they cannot wrap.
struct scratch_lengths {
  double values = 1;
  double reals = 1;
  double integers = 1;
};

template <class T>
struct scratch {
  T* values;
  real_of<T>* reals;
  lapack_int* integers;
  /// -1 asks for the best lengths, which come back as the first elements.
  lapack_int value_count;
  lapack_int real_count;
  lapack_int integer_count;
};

/// Runs routine(item, scratch), which returns LAPACK's info, for each matrix of a batch of this shape.
template <class T, class Routine>
void run_batch(std::string_view operation, const dims& shape, const scratch_lengths& least,
               const array& codes, const Routine& routine) {
  const auto length = [&](double needed, double best) {
    constexpr double most = std::numeric_limits<lapack_int>::max();
    if (needed > most)
      fail<size_error>(operation, "matrices of {} x {} need more scratch than LAPACK can index", shape[1],
                       shape[2]);
    // A length that comes back as a float may have been rounded down.
    return static_cast<lapack_int>(std::clamp(std::ceil(best * (1 + 1e-6)), needed, most));
  };
  T best_values{};
  real_of<T> best_reals{};
  lapack_int best_integers = 0;
  const lapack_int real_count = length(least.reals, 0);
  const lapack_int integer_count = length(least.integers, 0);
  length(least.values, 0);
  routine(0, scratch<T>{&best_values, &best_reals, &best_integers, -1, -1, -1});
  const lapack_int value_count = length(least.values, std::real(best_values));

  const double operations =
      10.0 * static_cast<double>(shape[1] * shape[2]) * static_cast<double>(std::min(shape[1], shape[2]));
  // Runs of matrices share scratch, which is made here because a run must not throw.
  const std::int64_t items = shape[0];
  // OpenBLAS's threads do little for one of these routines under order 800 or so.
  constexpr double worth_taking_turns = 5e9;
  const bool take_turns = 2 * items <= cpu_threads() && operations >= worth_taking_turns;
  const std::int64_t runs = take_turns ? 1 : std::min<std::int64_t>(items, cpu_threads());
  const array values = empty({runs, value_count}, dtype_of<T>, cpu);
  const array reals = empty({runs, real_count}, dtype_of<real_of<T>>, cpu);
  const array integers = empty({runs, integer_count}, dtype_of<lapack_int>, cpu);
  const scratch<T> first{writable<T>(values),
                         writable<real_of<T>>(reals),
                         writable<lapack_int>(integers),
                         value_count,
                         real_count,
                         integer_count};
  auto* const outcomes = writable<std::int32_t>(codes);
  // Told that several runs are large, it would give them turns.
  constexpr double worth_a_thread = 1e6;
  for_each_matrix(runs,
                  runs == 1 ? operations : std::min(operations * static_cast<double>(items), worth_a_thread),
                  [&](std::int64_t run) {
                    scratch<T> own = first;
                    own.values += run * value_count;
                    own.reals += run * real_count;
                    own.integers += run * integer_count;
                    for (std::int64_t item = run * items / runs; item < (run + 1) * items / runs; ++item)
                      outcomes[item] = routine(item, own) == 0 ? linalg::success : linalg::not_converged;
                  });
}

template <class T>
void hermitian_of(std::string_view operation, const array& a, bool with_vectors, const array& values,
                  const array& codes) {
  constexpr bool is_real = std::is_floating_point_v<T>;
  constexpr auto solve =
      routine_for<T>(LAPACKE_ssyevd_work, LAPACKE_dsyevd_work, LAPACKE_cheevd_work, LAPACKE_zheevd_work);
  const auto n = static_cast<lapack_int>(a.shape(1));
  const double square = with_vectors ? 1.0 * n * n : 0;
  // With room for blocked reflections, which LAPACK's own answer leaves out for complex vectors.
  const scratch_lengths least{(is_real ? 2 : 1) * square + 70.0 * n + 4200,
                              is_real ? 1 : 2 * square + 5.0 * n + 1, 5.0 * n + 3};
  T* const matrices = writable<T>(a);
  auto* const spectra = writable<real_of<T>>(values);
  const char job = with_vectors ? 'V' : 'N';
  run_batch<T>(operation, a.shape(), least, codes, [&](std::int64_t item, const scratch<T>& work) {
    const auto call = [&](auto... reals) {
      return solve(LAPACK_COL_MAJOR, job, 'L', n, matrices + item * n * n, n, spectra + item * n, work.values,
                   work.value_count, reals..., work.integers, work.integer_count);
    };
    if constexpr (is_real) {
      return call();
    } else {
      return call(work.reals, work.real_count);
    }
  });
}

template <class T>
void tridiagonal_of(std::string_view operation, const array& diagonals, const array& beside,
                    const array& rows, const array& codes) {
  constexpr auto solve = routine_for<T>(LAPACKE_sstedc_work, LAPACKE_dstedc_work, nullptr, nullptr);
  const auto n = static_cast<lapack_int>(diagonals.shape(1));
  const std::int64_t square = rows.shape(1) * n;
  T* const values = writable<T>(diagonals);
  T* const others = writable<T>(beside);
  T* const vectors = square == 0 ? nullptr : writable<T>(rows);
  const scratch_lengths least{static_cast<double>(square) + 4.0 * n + 1, 1, 5.0 * n + 3};
  run_batch<T>(operation, {diagonals.shape(0), n, n}, least, codes,
               [&](std::int64_t item, const scratch<T>& work) {
                 return solve(LAPACK_COL_MAJOR, square == 0 ? 'N' : 'I', n, values + item * n,
                              others + item * n, vectors + item * square, n, work.values, work.value_count,
                              work.integers, work.integer_count);
               });
}

template <class T>
void general_of(std::string_view operation, const array& a, const array& values, const array* vectors,
                const array& codes) {
  constexpr auto solve =
      routine_for<T>(LAPACKE_sgeev_work, LAPACKE_dgeev_work, LAPACKE_cgeev_work, LAPACKE_zgeev_work);
  const auto n = static_cast<lapack_int>(a.shape(1));
  T* const matrices = writable<T>(a);
  T* const spectra = writable<T>(values);
  T* const rows = vectors == nullptr ? nullptr : writable<T>(*vectors);
  const char job = rows == nullptr ? 'N' : 'V';
  run_batch<T>(operation, a.shape(), {4.0 * n, 2.0 * n}, codes,
               [&](std::int64_t item, const scratch<T>& work) {
                 T* const matrix = matrices + item * n * n;
                 T* const right = rows == nullptr ? nullptr : rows + item * n * n;
                 if constexpr (std::is_floating_point_v<T>) {
                   T* const real_parts = spectra + item * 2 * n;
                   return solve(LAPACK_COL_MAJOR, 'N', job, n, matrix, n, real_parts, real_parts + n, nullptr,
                                1, right, n, work.values, work.value_count);
                 } else {
                   return solve(LAPACK_COL_MAJOR, 'N', job, n, matrix, n, spectra + item * n, nullptr, 1,
                                right, n, work.values, work.value_count, work.reals);
                 }
               });
}

/// The transpose's left vectors, column-major, are the matrix's vh, row-major; and its right ones are u.
template <class T>
singular_parts singular_of(std::string_view operation, const array& a, singular_vectors wanted) {
  constexpr bool is_real = std::is_floating_point_v<T>;
  constexpr auto solve =
      routine_for<T>(LAPACKE_sgesdd_work, LAPACKE_dgesdd_work, LAPACKE_cgesdd_work, LAPACKE_zgesdd_work);
  const std::int64_t items = a.shape(0);
  const auto m = static_cast<lapack_int>(a.shape(1));
  const auto n = static_cast<lapack_int>(a.shape(2));
  const lapack_int count = std::min(m, n);
  const bool with_vectors = wanted != singular_vectors::none;
  const bool full = wanted == singular_vectors::full;
  const lapack_int left = full ? m : with_vectors ? count : 0;
  const lapack_int right = full ? n : with_vectors ? count : 0;
  singular_parts parts{empty({items, m, left}, a.dtype(), cpu),
                       empty({items, count}, real_type(a.dtype()), cpu),
                       empty({items, right, n}, a.dtype(), cpu), empty({items}, int32, cpu)};
  const double inner = with_vectors ? count : 0;
  const double longer = std::max(m, n);
  const scratch_lengths least{(is_real ? 4 : 1) * inner * inner + 10.0 * count + longer,
                              is_real ? 1 : 7.0 * count + inner * std::max(5 * inner, 2 * (longer + inner)),
                              8.0 * count};
  T* const matrices = writable<T>(a);
  T* const u = with_vectors ? writable<T>(parts.u) : nullptr;
  T* const vh = with_vectors ? writable<T>(parts.vh) : nullptr;
  auto* const spectra = writable<real_of<T>>(parts.values);
  const char job = full ? 'A' : with_vectors ? 'S' : 'N';
  run_batch<T>(operation, a.shape(), least, parts.codes, [&](std::int64_t item, const scratch<T>& work) {
    const auto call = [&](auto... reals) {
      return solve(LAPACK_COL_MAJOR, job, n, m, matrices + item * m * n, n, spectra + item * count,
                   vh + item * right * n, n, u + item * m * left, std::max(left, 1), work.values,
                   work.value_count, reals..., work.integers);
    };
    if constexpr (is_real) {
      return call();
    } else {
      return call(work.reals);
    }
  });
  return parts;
}

class library final : public spectral_library, public lapack_routines {
 public:
  void hermitian(std::string_view operation, const array& a, bool with_vectors, const array& values,
                 const array& codes) override {
    visit_lapack_type(a.dtype(),
                      [&]<class T> { hermitian_of<T>(operation, a, with_vectors, values, codes); });
  }

  void general(std::string_view operation, const array& a, const array& values, const array* vectors,
               const array& codes) override {
    visit_lapack_type(a.dtype(), [&]<class T> { general_of<T>(operation, a, values, vectors, codes); });
  }

  void tridiagonal(std::string_view operation, const array& diagonals, const array& beside, const array& rows,
                   const array& codes) override {
    (diagonals.dtype() == float32 ? tridiagonal_of<float> : tridiagonal_of<double>)(operation, diagonals,
                                                                                    beside, rows, codes);
  }

  lapack_routines* lapack_only() override { return this; }

  singular_parts decompose(std::string_view operation, const array& a, singular_vectors wanted) override {
    return visit_lapack_type(a.dtype(), [&]<class T> { return singular_of<T>(operation, a, wanted); });
  }
};

}  // namespace

spectral_library& lapack_spectra() { return immortal<library>(); }

}  // namespace ingot::detail::dense
