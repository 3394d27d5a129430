#include "linalg/spectral/tridiagonal_form.hpp"

#include "fusion/cpu/simd/vector.hpp"
#include "linalg/kernel/qr_reflections.hpp"
#include "linalg/kernel/small_arithmetic.hpp"

// Householder's reduction of one matrix, with vectors down its columns. One pass over the lower triangle
// applies a reflection and multiplies by the next. The square blocks on the diagonal are kept whole.
namespace ingot::detail::host::INGOT_ISA {
namespace {

using namespace kernel;
using namespace kernel::small;

template <class Element>
class reduction {
 public:
  using real = number_of<Element>;

  reduction(int order, void* scratch)
      : n_(order), blocks_((order + lanes - 1) / lanes), lines_(static_cast<T*>(scratch)) {}

  void run(Element* matrix, Element* taus, real* diagonal, real* beside) {
    load(matrix);
    for (int k = 0; k < n_; ++k) {
      Element* const column = matrix + i64{k} * n_;
      for (int b = k / lanes; b < blocks_; ++b) line(k)[b] = updated(line(k)[b], b, spread_factors(k));
      for (int i = k; i < n_; ++i) column[i] = get(line(k), i);
      diagonal[k] = real_part(column[k]);
      if (k + 1 == n_) break;
      qr::make_reflector(column + k + 1, n_ - k - 1, taus + k);
      beside[k] = real_part(column[k + 1]);
      for (int b = 0; b < blocks_; ++b) next()[b] = image()[b] = mirror_image()[b] = T{};
      for (int i = k + 1; i < n_; ++i) set(next(), i, i == k + 1 ? one<Element>() : column[i]);
      for (int j = k + 1; j < n_; ++j) update_and_multiply(j);
      adopt_next(taus[k]);
    }
  }

 private:
  using R = typename vector_of<real>::type;
  using T = choose<has_parts<Element>, complex<R>, R>;
  static constexpr int lanes = vector_bytes / sizeof(real);

  T* line(int j) const { return lines_ + i64{j} * blocks_; }
  /// The matrix still lacks - v w* - w v*.
  T* v() const { return line(n_); }
  T* w() const { return line(n_ + 1); }
  /// The next reflection's vector, and its products with the entries that are stored and with their mirrors.
  T* next() const { return line(n_ + 2); }
  T* image() const { return line(n_ + 3); }
  T* mirror_image() const { return line(n_ + 4); }

  static INGOT_FN Element get(const T* x, int i) { return lane_of<Element>(x[i / lanes], i % lanes); }
  static INGOT_FN void set(T* x, int i, Element value) { set_lane(x[i / lanes], i % lanes, value); }

  static INGOT_FN T spread(Element x) {
    if constexpr (has_parts<T>) {
      return {x.re - R{}, x.im - R{}};
    } else {
      return x - R{};
    }
  }

  static INGOT_FN Element total(T x) {
    Element parts[lanes];
    INGOT_UNROLL
    for (int i = 0; i < lanes; ++i) parts[i] = lane_of<Element>(x, i);
    INGOT_UNROLL
    for (int half = lanes / 2; half > 0; half /= 2) {
      INGOT_UNROLL
      for (int i = 0; i < half; ++i) parts[i] = op::add(parts[i], parts[i + half]);
    }
    return parts[0];
  }

  void load(const Element* matrix) {
    for (i64 i = 0; i < i64{n_ + 2} * blocks_; ++i) lines_[i] = T{};
    for (int j = 0; j < n_; ++j) {
      for (int i = j / lanes * lanes; i < n_; ++i)
        set(line(j), i, i >= j ? matrix[i64{j} * n_ + i] : conjugate(matrix[i64{i} * n_ + j]));
    }
  }

  INGOT_FN pack<T, 2> spread_factors(int j) const {
    return {{spread(conjugate(get(w(), j))), spread(conjugate(get(v(), j)))}};
  }

  INGOT_FN T updated(T entries, int block, const pack<T, 2>& factors) const {
    return minus_product(minus_product(entries, v()[block], factors.at[0]), w()[block], factors.at[1]);
  }

  INGOT_FN void update_and_multiply(int j) {
    T* const column = line(j);
    const pack<T, 2> factors = spread_factors(j);
    const T weight = spread(get(next(), j));
    T mirrored{};
    const int first = j / lanes;
    for (int b = first; b < blocks_; ++b) {
      const T entries = updated(column[b], b, factors);
      column[b] = entries;
      image()[b] = plus_product(image()[b], entries, weight);
      if (b > first) mirrored = plus_product(mirrored, conjugate(entries), next()[b]);
    }
    set(mirror_image(), j, total(mirrored));
  }

  /// With p the image of v, w is tau p - |tau|^2 (v* p) v / 2.
  void adopt_next(Element tau) {
    T dot{};
    for (int b = 0; b < blocks_; ++b) {
      v()[b] = next()[b];
      image()[b] = plus_product(image()[b], mirror_image()[b], one<T>());
      dot = plus_product(dot, conjugate(v()[b]), image()[b]);
    }
    const T half = spread(scaled(product(tau, conjugate(tau)), real_part(total(dot)) / 2));
    for (int b = 0; b < blocks_; ++b) w()[b] = minus_product(product(spread(tau), image()[b]), half, v()[b]);
  }

  const int n_;
  const int blocks_;
  T* const lines_;
};

template <class Element>
void reduce(const tridiagonal_form& work, i64 item, void* scratch) {
  using real = number_of<Element>;
  const i64 first = item * work.order;
  reduction<Element>(work.order, scratch)
      .run(static_cast<Element*>(work.matrices) + first * work.order,
           static_cast<Element*>(work.taus) + first, static_cast<real*>(work.diagonals) + first,
           static_cast<real*>(work.beside) + first);
}

}  // namespace

tridiagonal_kernel find_tridiagonal_kernel(dtype type) {
  if (type == float32) return reduce<f32>;
  if (type == float64) return reduce<f64>;
  return type == complex64 ? reduce<c64> : reduce<c128>;
}

}  // namespace ingot::detail::host::INGOT_ISA
