#include "blas/cpu/block_epilogue.hpp"

#include <algorithm>
#include <cstring>

#include "blas/epilogue.hpp"
#include "blas/kernel/gelu.hpp"
#include "fusion/cpu/kernels.hpp"
#include "fusion/kernel/convert.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail::host {
namespace {

using kernel::blas::number;
using activation_kind = kernel::blas::activation;

kernel::c128 value_of(const number& x, dtype type) {
  return kernel::visit(type, [&]<class T, dtype>() { return kernel::convert<kernel::c128>(x.get<T>()); });
}

/// Element-wise operations on buffers of one type and length.
struct block_math {
  dtype type;
  std::int64_t count;

  /// A number, as many times as a kernel reads it.
  struct repeated {
    alignas(64) kernel::c128 values[wide_lanes];
  };

  repeated repeat(const number& x) const {
    repeated all;
    kernels().copy(type)(all.values, {0, 1}, x.stored != nullptr ? x.stored : x.words, {0, 0},
                         {1, wide_lanes});
    return all;
  }

  void operator()(opcode op, void* out, const void* a, const void* b) const {
    kernels().operation(op, type)(out, a, b, b, 0b111, count);
  }
  void operator()(opcode op, void* out, const void* a, const number& b) const {
    const repeated all = repeat(b);
    kernels().operation(op, type)(out, a, all.values, all.values, 0b001, count);
  }
  /// For floating-point types, but 0 suits all.
  void operator()(opcode op, void* out, const void* a, double b) const {
    const kernel::u64 bits = type == float32 ? kernel::bit_cast<kernel::u32>(static_cast<float>(b))
                                             : kernel::bit_cast<kernel::u64>(b);
    (*this)(op, out, a, number{{bits, 0}, nullptr});
  }
};

/// A block as a term of a formula. Each step writes to the same spare buffer.
struct term {
  const block_math& run;
  void* values;
  void* spare;

  template <class Other>
  term then(opcode op, Other other) const {
    run(op, spare, values, other);
    return {run, spare, spare};
  }
  term operator*(const term& other) const { return then(opcode::multiply, other.values); }
  term operator*(double other) const { return then(opcode::multiply, other); }
  term operator+(double other) const { return then(opcode::add, other); }
};

/// The buffer that holds the result.
void* activated(activation_kind function, const term& x) {
  const auto erfc = [](const term& y) { return y.then(opcode::erfc, y.values); };
  const auto sigmoid = [](const term& y) { return y.then(opcode::sigmoid, y.values); };
  switch (function) {
    case activation_kind::relu: return x.then(opcode::maximum, 0.0).values;
    case activation_kind::gelu: return kernel::blas::gelu<double>(x, erfc).values;
    case activation_kind::gelu_tanh: return kernel::blas::gelu_tanh<double>(x, sigmoid).values;
    case activation_kind::sigmoid: return sigmoid(x).values;
    default: return x.values;
  }
}

}  // namespace

block_epilogue::block_epilogue(const product_call& call) : finish_(call.finish) {
  const kernel::c128 alpha = value_of(finish_.alpha, accumulator_type(call.output));
  alpha_is_zero_ = !kernel::convert<bool>(alpha);
  alpha_is_one_ = alpha.re == 1 && alpha.im == 0;
  beta_is_zero_ = !kernel::convert<bool>(value_of(finish_.beta, accumulator_type(call.output)));
}

block block_epilogue::apply(const block& sums, const block& c, const block& bias, void* buffer,
                            void* spare) const {
  const block_math run{sums.type, whole_groups(size_of(sums))};
  void* x = sums.first;
  if (alpha_is_zero_) {
    std::memset(x, 0, size_of(sums) * itemsize(sums.type));
  } else if (!alpha_is_one_) {
    run(opcode::multiply, x, x, finish_.alpha);
  }
  if (!beta_is_zero_) {
    run(opcode::multiply, buffer, gather(c, sums.type, buffer, spare).first, finish_.beta);
    run(opcode::add, x, x, buffer);
  }
  if (finish_.bias.first != nullptr) run(opcode::add, x, x, gather(bias, sums.type, buffer, spare).first);
  x = activated(finish_.function, {run, x, buffer});
  if (finish_.clips) {
    run(opcode::maximum, x, x, finish_.low);
    run(opcode::minimum, x, x, finish_.high);
  }
  return dense_block(x, sums.type, sums.shape);
}

void finish_in_place(const product_call& call, const corner& first, std::int64_t rows, std::int64_t columns) {
  constexpr int strip_bytes = 8 << 10;
  alignas(64) char values[strip_bytes];
  alignas(64) char buffer[strip_bytes];
  block_epilogue rest(call);
  rest.skip_scaling();
  const std::int64_t room = strip_bytes / itemsize(call.output);
  const std::int64_t width = std::min(columns, room);
  for (std::int64_t i = 0; i < rows; i += room / width) {
    for (std::int64_t j = 0; j < columns; j += width) {
      const corner at{first.outer, first.inner, first.row + i, first.column + j};
      const block_axes shape{1, std::min(room / width, rows - i), std::min(width, columns - j)};
      const block c = block_of(call.c, call.output, at, shape);
      const block bias = block_of(call.finish.bias, call.output, at, shape);
      scatter(c, rest.apply(gather(c, c.type, values, nullptr), c, bias, buffer, nullptr), nullptr);
    }
  }
}

}  // namespace ingot::detail::host
