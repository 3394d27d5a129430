#include "fusion/cpu/simd/vector.hpp"
#include "linalg/kernel/spectra_solve.hpp"
#include "linalg/small_spectra/cpu_kernels.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

using namespace kernel;
using namespace kernel::spectra;

/// One thread, with a matrix in each lane of a vector.
template <class Scalar>
struct vector_team {
  using scalar = Scalar;
  using real = typename vector_of<Scalar>::type;
  using bits = typename vector_of<wrapping<Scalar>>::type;
  /// Every instruction set can compare these, which is not so for 64-bit integers.
  using index = real;
  static constexpr int lanes = vector_bytes / sizeof(Scalar);
  static constexpr int members = 1;
  static constexpr int spacing = 1;

  i64 first_item;
  int own_lanes;

  static INGOT_FN int member() { return 0; }
  static INGOT_FN int slot() { return 0; }
  static INGOT_FN void sync() {}
  static INGOT_FN real all(int value) { return static_cast<Scalar>(value) - real{}; }
  static INGOT_FN index place(int i) { return all(i); }
  static INGOT_PHASE real pick(line<real> x, index i) {
    real picked{};
    for (int k = lowest(i), last = highest(i); k <= last; ++k) picked = i == place(k) ? x[k] : picked;
    return picked;
  }
  template <class Mask>
  static INGOT_FN void set_where(Mask wanted, real& to, real value) {
    to = wanted ? value : to;
  }

  static INGOT_FN real square_root(real x) {
    real roots;
#pragma omp simd
    for (int lane = 0; lane < lanes; ++lane) roots[lane] = libm::sqrt(x[lane]);
    return roots;
  }
  static INGOT_FN real inverse_root(real x) { return 1 / square_root(x); }

  static INGOT_FN real sum(real x) { return x; }
  static INGOT_FN real largest(real x) { return x; }
  static INGOT_PHASE int highest(index i) {
    int found = lowest_integer<int>;
#pragma omp simd reduction(max : found)
    for (int lane = 0; lane < lanes; ++lane) found = larger(found, static_cast<int>(i[lane]));
    return found;
  }
  static INGOT_FN int lowest(index i) { return -highest(-i); }

  /// Lanes past the end of the batch hold zero.
  INGOT_FN real load(const scalar* first, i64 item_step) const {
    real values{};
    for (int lane = 0; lane < own_lanes; ++lane) values[lane] = first[(first_item + lane) * item_step];
    return values;
  }
  template <class T>
  INGOT_FN void store(T* first, int item_step, index offset, real values) const {
    for (int lane = 0; lane < own_lanes; ++lane) {
      first[(first_item + lane) * item_step + static_cast<i64>(offset[lane])] = static_cast<T>(values[lane]);
    }
  }
};

template <class Scalar, problem Kind, int Parts>
void solve(const batch& work, i64 first, void* scratch) {
  using team_type = vector_team<Scalar>;
  const i64 left = work.count - first;
  const team_type team{first, left < team_type::lanes ? static_cast<int>(left) : team_type::lanes};
  solver<team_type, Kind, Parts>(team, work, work.size, scratch).run();
}

template <class Scalar, int Parts>
spectra_kernel kernel_for(problem kind) {
  return {kind == problem::eigh ? solve<Scalar, problem::eigh, Parts> : solve<Scalar, problem::svd, Parts>,
          vector_team<Scalar>::lanes};
}

}  // namespace

spectra_kernel find_spectra(problem kind, dtype type) {
  if (type == float32) return kernel_for<f32, 1>(kind);
  if (type == float64) return kernel_for<f64, 1>(kind);
  return type == complex64 ? kernel_for<f32, 2>(kind) : kernel_for<f64, 2>(kind);
}

}  // namespace ingot::detail::host::INGOT_ISA
