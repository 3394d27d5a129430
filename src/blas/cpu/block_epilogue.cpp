#include "blas/cpu/block_epilogue.hpp"

#include <cstring>

#include "blas/epilogue.hpp"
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

void activate(const block_math& run, activation_kind function, void* x, void* gate) {
  switch (function) {
    case activation_kind::none: return;
    case activation_kind::relu: return run(opcode::maximum, x, x, 0.0);
    case activation_kind::sigmoid: return run(opcode::sigmoid, x, x, x);
    case activation_kind::gelu:
      run(opcode::multiply, gate, x, kernel::blas::gelu_slope);
      run(opcode::erfc, gate, gate, gate);
      run(opcode::multiply, gate, gate, 0.5);
      break;
    case activation_kind::gelu_tanh:
      run(opcode::multiply, gate, x, kernel::blas::gelu_tanh_cubic);
      run(opcode::multiply, gate, gate, x);
      run(opcode::add, gate, gate, kernel::blas::gelu_tanh_linear);
      run(opcode::multiply, gate, gate, x);
      run(opcode::sigmoid, gate, gate, gate);
      break;
  }
  run(opcode::multiply, x, x, gate);
}

}  // namespace

block_epilogue::block_epilogue(const product_call& call) : finish_(call.finish) {
  const kernel::c128 alpha = value_of(finish_.alpha, accumulator_type(call.output));
  alpha_is_zero_ = !kernel::convert<bool>(alpha);
  alpha_is_one_ = alpha.re == 1 && alpha.im == 0;
  beta_is_zero_ = !kernel::convert<bool>(value_of(finish_.beta, accumulator_type(call.output)));
}

void block_epilogue::apply(const block& sums, const block& c, const block& bias, void* buffer,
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
  activate(run, finish_.function, x, buffer);
  if (!finish_.clips) return;
  run(opcode::maximum, x, x, finish_.low);
  run(opcode::minimum, x, x, finish_.high);
}

}  // namespace ingot::detail::host
