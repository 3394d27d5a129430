#include "blas/cuda/digits.hpp"

#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/views.hpp"

namespace ingot::detail {
namespace {

/// cuBLAS's quick kernels need every line to start on a multiple of so many bytes.
constexpr std::int64_t granule = 16;

std::int64_t padded(std::int64_t length) { return divide_up(length, granule) * granule; }

/// A view of x with only part of an axis, which is counted from the end.
array part_of(const array& x, int axis, std::int64_t first, std::int64_t length) {
  dims shape = x.shape();
  shape[x.ndim() + axis] = length;
  return as_strided(x, shape, x.strides(), first * x.strides()[x.ndim() + axis]);
}

/// Each row of x as its digits from -128 to 127, one digit of all its elements after another. Zeros pad each
/// such stretch, and the rows up to `rows`.
array digit_rows(const array& x, std::int64_t rows, bool highest_first) {
  const int digits = itemsize(x.dtype());
  const std::int64_t length = x.shape(-1);
  dims shape = x.shape();
  shape.insert(x.ndim() - 1, digits);
  shape[x.ndim() - 2] = rows;
  shape.back() = padded(length);
  const bool pads = rows > x.shape(-2) || shape.back() > length;
  const array table = pads ? eval(zeros(shape, int8, x.device())) : empty(shape, int8, x.device());

  // Adding 128 to each byte passes the carries on, and flipping its top bit takes the 128 off again.
  const dtype word = digits == 8 ? uint64 : uint32;
  const std::uint64_t tops = digits == 8 ? 0x8080808080808080 : 0x80808080;
  const array used = part_of(part_of(table, -1, 0, length), -3, 0, x.shape(-2));
  fuse([&] {
    for (int digit = 0; digit < digits; ++digit) {
      array target = squeeze(part_of(used, -2, highest_first ? digits - 1 - digit : digit, 1), -2);
      target.assign((((as_type(x, word) + tops) ^ tops) >> 8 * digit).astype(int8));
    }
  });
  shape.erase(x.ndim() - 1);
  shape.back() *= digits;
  return reshape(table, shape);
}

}  // namespace

bool suits_int8_cores(const product_call& call) {
  const auto has_aligned_rows = [](const kernel::blas::matrices& x) {
    const std::int64_t starts =
        reinterpret_cast<std::intptr_t>(x.first) | x.row_stride | x.batch_strides[0] | x.batch_strides[1];
    return x.column_stride == 1 && starts % granule == 0;
  };
  return call.input == int8 && call.output == int32 && call.k <= longest_int8_sum &&
         (call.k | call.n) % granule == 0 && has_aligned_rows(call.a) &&
         has_aligned_rows(transposed(call).a) && has_aligned_rows(call.c);
}

void multiply_in_digits(const product& work) {
  const array& c = work.c;
  const int digits = itemsize(work.a.dtype());
  const std::int64_t length = padded(work.a.shape(-1));
  dims shape = c.shape();
  shape.back() = padded(shape.back());
  const array a = digit_rows(distinct_items(work.a), c.shape(-2), false);
  const array b = digit_rows(matrix_transpose(distinct_items(work.b)), shape.back(), true);
  const array sums = empty(shape, int32, c.device());

  // The pairs of digits whose places add up to one place of the result make one longer product.
  const auto sums_at = [&](int place) {
    const std::int64_t reach = (place + 1) * length;
    multiply_prepared({work.operation,
                       part_of(a, -1, 0, reach),
                       matrix_transpose(part_of(b, -1, digits * length - reach, reach)),
                       sums,
                       {},
                       {.algorithm = product_algorithm::tensor_cores, .split_k = 1}});
    return as_type(part_of(sums, -1, 0, c.shape(-1)), c.dtype());
  };
  if (digits == 1) return finish_into(c, sums_at(0), work.finish);
  array higher = eval(sums_at(digits - 1) * 256);
  for (int place = digits - 2; place > 0; --place) higher.assign((sums_at(place) + higher) * 256);
  finish_into(c, sums_at(0) + higher, work.finish);
}

}  // namespace ingot::detail
