#include <utility>

#include "blas/cpu/block_kernels.hpp"
#include "fusion/cpu/simd/vector.hpp"
#include "fusion/kernel/base.hpp"

// Each kernel keeps a tile of c in registers. A row of it is one vector or two, and the second starts as far
// on as the row needs, so that the two overlap. That covers any width with no mask and no access past a row.
namespace ingot::detail::host::INGOT_ISA {
namespace {

using namespace kernel;

#if defined(__AVX512F__)
constexpr int tile_rows = 8;
#elif defined(__AVX2__)
constexpr int tile_rows = 6;
#else
constexpr int tile_rows = 4;
#endif
/// Wider vectors cost a short dot product more to fold than they save.
constexpr int dot_bytes = vector_bytes < 32 ? vector_bytes : 32;

template <class T, int Lanes>
struct lanes_of {
  using type [[gnu::vector_size(Lanes * sizeof(T))]] = T;
};
template <class T>
struct lanes_of<T, 1> {
  using type = T;
};
template <class T, int Lanes>
using vector = typename lanes_of<T, Lanes>::type;

template <class Vector>
INGOT_FN Vector load(const void* from) {
  Vector values;
  __builtin_memcpy(&values, from, sizeof(Vector));
  return values;
}

template <class Vector, class Factor>
INGOT_FN Vector times(Vector x, Factor factor) {
#ifdef __AVX512DQ__
  // On Intel's Golden Lake cores this instruction waits for what its destination held, so it gets a fresh
  // one.
  if constexpr (same<Factor, u64> && sizeof(Vector) > sizeof(u64)) {
    Vector product;
    asm("vpxord %x0, %x0, %x0\n\tvpmullq %2, %1, %0" : "=&v"(product) : "v"(x), "v"(Vector{} + factor));
    return product;
  }
#endif
  if constexpr (same<Vector, u16>) {
    // It would be promoted to int, and overflow.
    return static_cast<u16>(u32{x} * factor);
  } else {
    return x * factor;
  }
}

/// The complex sums of a b, from those of b times a's real parts and b times its imaginary parts.
template <class T, class Vector, std::size_t... Lane>
INGOT_FN Vector combine(Vector by_real, Vector by_imag, const block_product& work,
                        std::index_sequence<Lane...> /*lanes*/) {
  const T a_sign = work.conjugate_a ? -1 : 1;
  const T b_sign = work.conjugate_b ? -1 : 1;
  return by_real * Vector{(Lane % 2 == 0 ? 1 : b_sign)...} +
         __builtin_shufflevector(by_imag, by_imag, (Lane ^ 1)...) *
             Vector{(Lane % 2 == 0 ? -a_sign * b_sign : a_sign)...};
}

/// Some rows and columns of every item.
struct region {
  i64 row;
  i64 rows;
  i64 column;
  i64 columns;
};

/// An element is `Parts` values of T. The region's rows are a multiple of `Rows`.
template <class T, int Parts, int Lanes, int Vectors, int Rows>
void multiply_tiles(const block_product& work, const region& at) {
  using V = vector<T, Lanes>;
  const i64 second = at.columns * Parts - Lanes;
  const i64 depth = work.a.shape.columns;
  const i64 a_row = work.a.strides.rows * Parts;
  const i64 a_step = work.a.strides.columns * Parts;
  const i64 b_step = work.b.strides.rows * Parts;
  const i64 c_row = work.c.strides.rows * Parts;
  for (i64 item = 0; item < work.c.shape.items; ++item) {
    for (i64 row = at.row; row < at.row + at.rows; row += Rows) {
      const T* a = static_cast<const T*>(work.a.first) + item * work.a.strides.items * Parts + row * a_row;
      const T* b = static_cast<const T*>(work.b.first) + (item * work.b.strides.items + at.column) * Parts;
      T* c = static_cast<T*>(work.c.first) + (item * work.c.strides.items + at.column) * Parts + row * c_row;
      V sums[Rows * Parts][Vectors] = {};
      i64 left = depth;
      do {
        INGOT_UNROLL for (int i = 0; i < Rows * Parts; ++i) {
          const T factor = a[i / Parts * a_row + i % Parts];
          INGOT_UNROLL for (int j = 0; j < Vectors; ++j) sums[i][j] += times(load<V>(b + j * second), factor);
        }
        a += a_step;
        b += b_step;
      } while (--left > 0);
      INGOT_UNROLL for (int i = 0; i < Rows; ++i, c += c_row) {
        V(&values)[Vectors] = sums[i * Parts];
        if constexpr (Parts == 2) {
          INGOT_UNROLL for (int j = 0; j < Vectors; ++j) values[j] =
              combine<T>(values[j], sums[2 * i + 1][j], work, std::make_index_sequence<Lanes>());
        }
        if (work.adds) INGOT_UNROLL for (int j = 0; j < Vectors; ++j) values[j] += load<V>(c + j * second);
        INGOT_UNROLL for (int j = 0; j < Vectors; ++j) {
          const V value = values[j];
          __builtin_memcpy(c + j * second, &value, sizeof(V));
        }
      }
    }
  }
}

/// The tallest tiles first, then ever shorter ones for the rows that are left.
template <class T, int Parts, int Lanes, int Vectors, int Rows = tile_rows / Parts>
void multiply_rows(const block_product& work, region at) {
  const i64 left = at.rows % Rows;
  at.rows -= left;
  if (at.rows > 0) multiply_tiles<T, Parts, Lanes, Vectors, Rows>(work, at);
  if constexpr (Rows > 1) {
    constexpr int shorter = Rows > 4 ? (Rows + 1) / 2 : Rows > 2 && is_float<T> ? Rows - 1 : 1;
    if (left > 0)
      multiply_rows<T, Parts, Lanes, Vectors, shorter>(work, {at.row + at.rows, left, at.column, at.columns});
  }
}

/// For a strip that is no wider than two vectors of `Lanes`.
template <class T, int Parts, int Lanes>
void multiply_strip(const block_product& work, const region& at) {
  const i64 width = at.columns * Parts;
  if constexpr (Lanes > Parts) {
    if (width < Lanes) return multiply_strip<T, Parts, Lanes / 2>(work, at);
    // Integers go without the one-vector kernels, to shorten the build.
    if (width > Lanes || !is_float<T>) return multiply_rows<T, Parts, Lanes, 2>(work, at);
  } else if constexpr (Lanes * sizeof(T) == vector_bytes) {
    if (width > Lanes) return multiply_rows<T, Parts, Lanes, 2>(work, at);
  }
  if constexpr (is_float<T> || Lanes == 1) multiply_rows<T, Parts, Lanes, 1>(work, at);
}

template <class T, int Parts>
void by_rows(const block_product& work) {
  constexpr int lanes = vector_bytes / sizeof(T);
  constexpr i64 strip = 2 * lanes / Parts;
  for (i64 column = 0; column < work.c.shape.columns; column += strip) {
    const i64 left = work.c.shape.columns - column;
    multiply_strip<T, Parts, lanes>(work, {0, work.c.shape.rows, column, left < strip ? left : strip});
  }
}

template <class T, int Lanes>
INGOT_FN T fold(vector<T, Lanes> values) {
  if constexpr (Lanes == 1) {
    return values;
  } else {
    const auto halves = bit_cast<pack<vector<T, Lanes / 2>, 2>>(values);
    return fold<T, Lanes / 2>(halves.at[0] + halves.at[1]);
  }
}

template <class T, int Rows>
void dot_rows(const block_product& work, i64 first_row, i64 end_row) {
  constexpr int lanes = dot_bytes / sizeof(T);
  using V = vector<T, lanes>;
  const i64 depth = work.a.shape.columns;
  const i64 a_row = work.a.strides.rows;
  for (i64 item = 0; item < work.c.shape.items; ++item) {
    for (i64 row = first_row; row < end_row; row += Rows) {
      const T* a = static_cast<const T*>(work.a.first) + item * work.a.strides.items + row * a_row;
      const T* b = static_cast<const T*>(work.b.first) + item * work.b.strides.items;
      T* c = static_cast<T*>(work.c.first) + item * work.c.strides.items + row * work.c.strides.rows;
      for (i64 column = 0; column < work.c.shape.columns; ++column) {
        V sums[Rows] = {};
        i64 p = 0;
        for (; p + lanes <= depth; p += lanes) {
          INGOT_UNROLL for (int i = 0; i < Rows; ++i) sums[i] += load<V>(a + i * a_row + p) * load<V>(b + p);
        }
        T totals[Rows];
        INGOT_UNROLL for (int i = 0; i < Rows; ++i) totals[i] = fold<T, lanes>(sums[i]);
        for (; p < depth; ++p) {
          INGOT_UNROLL for (int i = 0; i < Rows; ++i) totals[i] += times(a[i * a_row + p], b[p]);
        }
        INGOT_UNROLL for (int i = 0; i < Rows; ++i) {
          T& target = c[i * work.c.strides.rows];
          target = work.adds ? target + totals[i] : totals[i];
        }
        b += work.b.strides.columns;
        c += work.c.strides.columns;
      }
    }
  }
}

template <class T>
void by_dots(const block_product& work) {
  constexpr int together = 4;
  const i64 rows = work.c.shape.rows;
  if (rows >= together) dot_rows<T, together>(work, 0, rows - rows % together);
  if (rows % together != 0) dot_rows<T, 1>(work, rows - rows % together, rows);
}

template <class T, int Parts = 1>
constexpr product_kernels kernels_of = {by_rows<T, Parts>, vector_bytes / sizeof(T) / Parts,
                                        Parts == 1 ? by_dots<T> : nullptr, dot_bytes / sizeof(T)};

}  // namespace

product_kernels find_product(dtype type) {
  switch (type) {
    case float32: return kernels_of<f32>;
    case float64: return kernels_of<f64>;
    case complex64: return kernels_of<f32, 2>;
    case complex128: return kernels_of<f64, 2>;
    case int16:
    case uint16: return kernels_of<u16>;
    case int32:
    case uint32: return kernels_of<u32>;
    default: return kernels_of<u64>;
  }
}

}  // namespace ingot::detail::host::INGOT_ISA
