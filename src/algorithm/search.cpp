#include "algorithm/kernel/search.hpp"

#include "algorithm/arguments.hpp"
#include "fusion/promotion.hpp"
#include "fusion/visit.hpp"
#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/indexing.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/reduction.hpp"
#include "manipulation/parts.hpp"
#include "parallel/step.hpp"

namespace ingot {

using namespace detail;
using namespace detail::algorithm;
using namespace kernel::algorithm;
using kernel::i64;

namespace {

/// Calls function.operator()<T, Type>() with the narrowest of five types that holds every value of `type`.
template <class Function>
void with_key(dtype type, Function function) {
  const dtype wide = is_floating(type) ? result_type(type, float32)
                     : type == uint64  ? uint64
                                       : result_type(type, int32);
  kernel::visit(wide, [&]<class T, dtype Type>() {
    if constexpr (Type == int32 || Type == int64 || Type == uint64 || kernel::is_float<T>)
      function.template operator()<T, Type>();
  });
}

/// A number in a type that compares it with `type` as == would; one outside an integer type's range widens.
array key_array(const scalar& number, dtype type, device where) {
  const bool is_weak = is_floating(type)
                           ? !is_complex(number.type())
                           : is_integer(type) && is_integer(number.type()) && fits(number, type);
  return full({}, number, is_weak ? type : number.type(), where);
}

template <class T, bool Right>
void search_all(const array& sorted, const array& values, const array& ranks) {
  constexpr int cpu_batch = 16;
  constexpr int gpu_batch = 2;
  step call("searchsorted", sorted.device());
  const auto body = [&]<int Batch>() {
    return search<T, Right, Batch>{call.read<T>(sorted), sorted.size(), call.read<T>(values),
                                   call.write<i64>(ranks), ranks.size()};
  };
  if (call.on_gpu())
    return call.for_each_on_gpu(divide_up(ranks.size(), gpu_batch), body.template operator()<gpu_batch>());
  call.for_each(divide_up(ranks.size(), cpu_batch), body.template operator()<cpu_batch>(), 256);
}

/// How many elements lie between those that a coarse search looks at.
constexpr std::int64_t block_length = 64;

/// Searches the last element of each block, and then counts within one block. It reads little of the vector.
array search_by_blocks(const array& sorted, const array& keys, const search_options& options) {
  const array column = reshape(keys, {keys.size(), 1});
  const array first =
      block_length * searchsorted(sorted(slice(block_length - 1, none, block_length)), column, options);
  const array places = first + arange(block_length, int64, sorted.device());
  const array block = take(sorted, places, {.mode = index_mode::clip});
  const auto before = [](const array& a, const array& b) { return !(a >= b) && equal(a, a); };
  const array passed = options.side == side::right ? !before(column, block) : before(block, column);
  return reshape(first + sum(passed && places < sorted.size(), {.axis = 1, .keepdims = true}), keys.shape());
}

/// For uint64 and a signed type, whose common type float64 would make neighbours equal.
array search_across_signs(const array& sorted, const array& keys, const search_options& options) {
  if (sorted.dtype() == uint64) return where(keys < 0, 0, searchsorted(sorted, keys.astype(uint64), options));
  return where(keys > INT64_MAX, sorted.size(), searchsorted(sorted, keys.astype(int64), options));
}

}  // namespace

array searchsorted(const array& sorted, operand values, const search_options& options) {
  constexpr const char* operation = "searchsorted";
  require_vector(operation, "the sorted array", sorted);
  const array keys =
      values.is_number() ? key_array(values.number(), sorted.dtype(), sorted.device()) : values.values();
  const dtype type = result_type(sorted.dtype(), keys.dtype());
  require_ordered(operation, type);
  const device where = common_device(operation, {sorted, keys});
  if (is_integer(sorted.dtype()) && is_integer(keys.dtype()) && !is_integer(type))
    return search_across_signs(sorted, keys, options);
  const bool few_keys = sorted.size() > (1 << 20) && sorted.size() / (16 * block_length) > keys.size();
  array ranks;
  with_key(type, [&]<class T, dtype Type>() {
    // A few searches do not repay a copy of the whole vector.
    if (few_keys && (sorted.dtype() != Type || !sorted.is_contiguous())) {
      ranks = search_by_blocks(sorted, keys, options);
      return;
    }
    ranks = empty(keys.shape(), int64, where);
    (options.side == side::right ? search_all<T, true> : search_all<T, false>)(packed(sorted, Type),
                                                                               packed(keys, Type), ranks);
  });
  return ranks;
}

array merge(const array& a, const array& b) {
  constexpr const char* operation = "merge";
  constexpr int gpu_run = 8;
  require_vector(operation, "each array", a);
  require_vector(operation, "each array", b);
  const device where = common_device(operation, {a, b});
  const dtype type = result_type(a.dtype(), b.dtype());
  require_ordered(operation, type);
  if (a.size() == 0 || b.size() == 0) return concat({a, b});
  const std::int64_t size = a.size() + b.size();
  const array splits = empty({divide_up(size, merge_span)}, int64, where);
  array merged;
  with_key(type, [&]<class T, dtype Type>() {
    step call(operation, where);
    const sorted_pair<T> inputs{call.read<T>(packed(a, Type)), call.read<T>(packed(b, Type)), a.size(),
                                b.size()};
    call.for_each(splits.size(), merge_splits<T>{inputs, call.write<i64>(splits)}, 256);
    merged = empty({size}, Type, where);
    const i64* starts = call.read<i64>(splits);
    T* output = call.write<T>(merged);
    if (call.on_gpu())
      return call.for_each_on_gpu(divide_up(size, gpu_run), merge_run<T, gpu_run>{inputs, starts, output});
    call.for_each(splits.size(), merge_run<T, merge_span / 4, 4>{inputs, starts, output},
                  default_grain / merge_span);
  });
  return as_type(merged, type);
}

}  // namespace ingot
