#pragma once

#include "fusion/kernel/base.hpp"

// For what a CUDA file also calls on the host.
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
#define INGOT_SHARED_FN __host__ INGOT_FN
#else
#define INGOT_SHARED_FN INGOT_FN
#endif

// A batch of matrix products as plain data: what every kernel and library adapter is given.
namespace ingot::kernel::blas {

/// The type in which a product's sums are kept until they are stored as Out.
template <class Out>
using sum_of = choose<is_half<Out>, f32, Out>;

/// A matrix for each item of a batch that has two axes. Strides count elements, and may be 0 or negative.
/// The stride along a length of 1 is 0.
struct matrices {
  void* first;
  i64 row_stride;
  i64 column_stride;
  i64 batch_strides[2];
  /// Whether they stand for their conjugates. Only complex inputs do.
  bool conjugated;

  template <class T>
  INGOT_FN T* item(i64 outer, i64 inner) const {
    return static_cast<T*>(first) + outer * batch_strides[0] + inner * batch_strides[1];
  }
};

/// A number of the sums' type.
struct number {
  u64 words[2];
  /// If not null, it is here instead, on the product's device.
  const void* stored;

  template <class T>
  INGOT_FN T get() const {
    if (stored != nullptr) return *static_cast<const T*>(stored);
    const pack<u64, 2> both{{words[0], words[1]}};
    return bit_cast<pack<T, 16 / sizeof(T)>>(both).at[0];
  }
};

/// As ingot::activation.
enum class activation : u8 { none, relu, gelu, gelu_tanh, sigmoid };

/// c = clip(activation(alpha sums + beta c + bias), low, high).
struct epilogue {
  number alpha;
  number beta;
  /// Of c's type and shape. Its `first` is null if there is none.
  matrices bias;
  activation function;
  bool clips;
  number low;
  number high;

  INGOT_FN bool may_read_c() const { return beta.words[0] != 0 || beta.stored != nullptr; }
  /// Whether there is nothing beyond alpha and beta.
  INGOT_FN bool is_linear() const { return bias.first == nullptr && function == activation::none && !clips; }
};

/// a is m x k, b is k x n and c is m x n. No length is 0 or past 2^31 - 1. Nothing that is read overlaps c.
struct product {
  matrices a;
  matrices b;
  matrices c;
  i64 m;
  i64 n;
  i64 k;
  /// The outer and the inner batch axis. If there is only one, it is the inner.
  i64 batch[2];
  epilogue finish;

  /// The length of a batch axis, but 1 where x only repeats along it.
  INGOT_SHARED_FN i64 distinct_along(const matrices& x, int axis) const {
    return x.batch_strides[axis] != 0 ? batch[axis] : 1;
  }
  INGOT_SHARED_FN i64 distinct_items(const matrices& x) const {
    return distinct_along(x, 0) * distinct_along(x, 1);
  }
};

}  // namespace ingot::kernel::blas
