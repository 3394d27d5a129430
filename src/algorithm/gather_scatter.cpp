#include "algorithm/gather_scatter.hpp"

#include <cstring>

#include "algorithm/arguments.hpp"
#include "core/fail.hpp"
#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sort.hpp"
#include "parallel/failure_flag.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::algorithm {

using namespace kernel::algorithm;
using kernel::loop_of;

namespace {

/// How the inner axis is moved: in the widest words that alignment allows, if all of it shares an index.
struct inner_words {
  int bytes;
  std::int64_t count;

  inner_words(const array& values, const array& indices, view3& a, view3& b)
      : bytes(itemsize(values.dtype())), count(values.shape(2)) {
    if (indices.shape(2) > 1 || a.strides.inner != bytes || b.strides.inner != bytes) return;
    const std::int64_t row = count * bytes;
    std::int64_t offsets = 16 | row;
    for (const view3& view : {a, b}) {
      offsets |= reinterpret_cast<std::intptr_t>(view.first) | view.strides.outer | view.strides.entry;
    }
    bytes = std::max(bytes, static_cast<int>(offsets & -offsets));
    count = row / bytes;
    a.strides.inner = b.strides.inner = bytes;
  }
};

/// Calls function.operator()<Word, Index, Flat>().
template <class Function>
void with_mover(const inner_words& inner, std::int64_t outer, const array& indices, Function function) {
  with_width(inner.bytes, [&]<int Bytes>() {
    with_index(indices, [&]<class Index>(Index) {
      if (outer == 1 && inner.count == 1) return function.template operator()<word<Bytes>, Index, true>();
      function.template operator()<word<Bytes>, Index, false>();
    });
  });
}

/// The position that an index reads on the CPU.
template <class Index>
std::int64_t position_to_read(const lookup<Index>& map, const char* index, kernel::i32* failed) {
  const std::int64_t position = map.resolve(kernel::algorithm::load<Index>(index));
  if (position >= 0) return position;
  if (failed != nullptr) kernel::raise_flag(failed);
  return 0;
}

/// The CPU's gather where each index names a row of neighbouring bytes.
template <class Index>
struct gather_rows {
  lookup<Index> map;
  view3 from;
  char* to;
  std::int64_t row_bytes;
  kernel::i32* failed;

  void operator()(std::int64_t i) const {
    const site row = map.template locate<false>(i);
    const std::int64_t position = position_to_read(map, map.indices.at(row), failed);
    std::memcpy(to + i * row_bytes, from.at({row.outer, position, 0}), row_bytes);
  }
};

/// The CPU's gather of places `first` to `end`, in runs along the last axis that is longer than 1.
template <class Word, class Index>
void gather_runs(const lookup<Index> map, const view3 from, Word* to, std::int64_t first, std::int64_t end,
                 kernel::i32* failed) {
  const bool is_across = map.inner.value > 1;
  const std::int64_t index_step = is_across ? map.indices.strides.inner : map.indices.strides.entry;
  const std::int64_t source_step = is_across ? from.strides.inner : 0;
  while (first < end) {
    const site start = map.template locate<false>(first);
    const std::int64_t run_end =
        std::min(end, first + (is_across ? map.inner.value - start.inner : map.entries.value - start.entry));
    const char* index = map.indices.at(start);
    const char* source = from.at({start.outer, 0, start.inner});
    for (; first < run_end; ++first, index += index_step, source += source_step) {
      const std::int64_t position = position_to_read(map, index, failed);
      store(to + first, kernel::algorithm::load<Word>(source + position * from.strides.entry));
    }
  }
}

template <class Index>
winner_table<Index> table_of(step& call, const last_entries* winners) {
  if (winners == nullptr) return {};
  return {view_of(call.write<void>(winners->entries), winners->entries),
          winners->marks ? call.write<kernel::u32>(*winners->marks) : nullptr};
}

/// Calls run(loop) with the loop that lets the winners write.
template <class Run>
void with_scatter(step& call, const array& target, const array& indices, const array& values, index_mode mode,
                  const last_entries* winners, Run run) {
  const void* first_index = call.read<void>(indices);
  view3 from = view_of(call.read<void>(values), values);
  view3 to = view_of(call.write<void>(target), target);
  const inner_words inner(values, indices, from, to);
  with_mover(inner, target.shape(0), indices, [&]<class Word, class Index, bool Flat>() {
    const auto map = lookup_of<Index>(first_index, indices, target.shape(1), inner.count, mode);
    run(loop_of(values.shape(0) * values.shape(1) * inner.count,
                scatter<Word, Index, Flat>{map, from, to, table_of<Index>(call, winners)}));
  });
}

void scatter_with(const array& target, const array& indices, const array& values, index_mode mode,
                  const last_entries* winners, std::int64_t grain) {
  step call("scatter", target.device());
  with_scatter(call, target, indices, values, mode, winners,
               [&](const auto& moves) { call.for_each(moves.count, moves.body, grain); });
}

}  // namespace

view3 view_of(const void* first, const array& x) {
  const auto stride = [&](int axis) {
    return x.shape()[axis] == 1 ? 0 : x.strides()[axis] * itemsize(x.dtype());
  };
  return {static_cast<char*>(const_cast<void*>(first)), {stride(0), stride(1), stride(2)}};
}

array index_array(std::string_view operation, const array& indices, std::int64_t length, index_mode mode) {
  const dtype type = indices.dtype();
  if (!is_integer(type)) fail<type_error>(operation, "the indices must be integers, not {}", type);
  // From 2^63 up, a plain conversion would count from the end.
  if (type == uint64)
    return (mode == index_mode::wrap ? indices % length : minimum(indices, INT64_MAX)).astype(int64);
  // An index type also numbers the entries.
  return as_type(indices, type == int64 || type == uint32 || indices.size() > INT32_MAX ? int64 : int32);
}

void check_range(std::string_view operation, const array& indices, std::int64_t length) {
  const auto outside = [&] {
    const array wide = as_type(indices, int64);
    return wide < -length || wide >= length;
  };
  if (!holds_anywhere(outside())) return;
  const auto position = argmax(outside()).item<std::int64_t>();
  fail<index_error>(operation, "index {} (number {} of the indices) is out of range for length {}",
                    flattened(indices)(position).item<std::int64_t>(), position, length);
}

array gather_lines(const array& source, const array& indices, index_mode mode, std::int32_t* failed) {
  array result = empty({source.shape(0), indices.shape(1), source.shape(2)}, source.dtype(), source.device());
  step call("gather", source.device());
  const void* first_index = call.read<void>(indices);
  view3 from = view_of(call.read<void>(source), source);
  view3 to = view_of(call.write<void>(result), result);
  const std::int64_t row_bytes = source.shape(2) * itemsize(source.dtype());
  if (!call.on_gpu() && indices.shape(2) == 1 && from.strides.inner == itemsize(source.dtype()) &&
      row_bytes > 16) {
    with_index(indices, [&]<class Index>(Index) {
      const auto map = lookup_of<Index>(first_index, indices, source.shape(1), 1, mode);
      call.for_each_on_cpu(result.shape(0) * result.shape(1),
                           gather_rows<Index>{map, from, to.first, row_bytes, failed},
                           divide_up(16 * default_grain, row_bytes));
    });
    return result;
  }
  const inner_words inner(result, indices, from, to);
  const std::int64_t count = result.shape(0) * result.shape(1) * inner.count;
  with_mover(inner, source.shape(0), indices, [&]<class Word, class Index, bool Flat>() {
    const auto map = lookup_of<Index>(first_index, indices, source.shape(1), inner.count, mode);
    auto* words = reinterpret_cast<Word*>(to.first);
    using body = gather<Word, Index, Flat>;
    if (call.on_gpu())
      return call.for_each_on_gpu(divide_up(count, 32 * body::batch) * 32,
                                  body{map, from, words, count, failed});
    call.on_cpu([&] {
      for_ranges(count, default_grain / 2, [&](std::int64_t first, std::int64_t end) {
        gather_runs(map, from, words, first, end, failed);
      });
    });
  });
  return result;
}

last_entries::last_entries(const array& indices, std::int64_t length)
    : entries(empty({indices.shape(0), length, indices.shape(2)}, indices.dtype(), indices.device())) {}

last_entries::last_entries(const array& indices, std::int64_t length, index_mode mode, bool repeats_only)
    : last_entries(indices, length) {
  if (repeats_only) marks = zeros({divide_up(entries.size(), 16)}, uint32, indices.device());
  with_index(indices, [&]<class Index>(Index) {
    step call("find last entries", indices.device());
    const auto map = lookup_of<Index>(call.read<void>(indices), indices, length, indices.shape(2), mode);
    const winner_table<Index> table = table_of<Index>(call, this);
    call.for_each(indices.size(), open_claims<Index>{map, table});
    call.for_each(indices.size(), claim<Index>{map, table, indices.size()});
  });
}

bool is_sparse_in(const array& indices, std::int64_t length) {
  return indices.size() == indices.shape(1) && length >= (1 << 16) && indices.size() < length / 1024;
}

array last_entries_by_sorting(const array& indices, std::int64_t length, index_mode mode) {
  const array wide = as_type(flattened(indices), int64);
  const array positions = mode == index_mode::clip ? clip(wide, 0, length - 1) : wide % length;
  const auto [sorted, entries] = sort_by_key(positions, arange(indices.size(), int64, indices.device()));
  const array last = searchsorted(sorted, positions, {.side = side::right}) - 1;
  return reshape(take(entries, last, {.mode = index_mode::clip}), indices.shape());
}

void scatter_lines(const array& target, const array& indices, const array& values, index_mode mode,
                   const last_entries* winners) {
  scatter_with(target, indices, values, mode, winners, default_grain);
}

void scatter_lines_in_order(const array& target, const array& indices, const array& values, index_mode mode) {
  // One CPU thread keeps the order for nothing, which beats a few threads that must find the winners first.
  const bool alone_is_faster = values.size() * (cpu_threads() - 1) < cpu_atomic_cost * indices.size();
  if (!target.device().is_gpu() && (alone_is_faster || values.size() <= default_grain)) {
    return scatter_with(target, indices, values, mode, nullptr, INT64_MAX);
  }
  const std::int64_t length = target.shape(1);
  if (is_sparse_in(indices, length)) {
    const array last = last_entries_by_sorting(indices, length, mode);
    return scatter_lines(target, indices, gather_lines(values, last, index_mode::clip), mode);
  }
  // Marks pay unless most positions repeat, or there are so many that clearing them is the cost.
  const last_entries winners(indices, length, mode,
                             indices.shape(1) <= length && length / 1024 <= indices.shape(1));
  scatter_lines(target, indices, values, mode, &winners);
}

bool short_write::suits(const array& target, std::int64_t values) {
  if (!target.device().is_gpu()) return std::max(target.size(), values) <= 1 << 11;
  // Many values for few places would queue at the same atomics, and few for many would not repay a table.
  const auto is_in_reach = [](std::int64_t count, std::int64_t other) {
    return count <= std::clamp<std::int64_t>(8 * other, 1 << 12, 1 << 20);
  };
  return is_in_reach(values, target.size()) && is_in_reach(target.size(), values);
}

void short_write::scatter(const array& target, const array& indices, const array& values, index_mode mode,
                          bool in_order) const {
  step call("scatter", target.device());
  const std::int64_t count = indices.size();
  std::optional<last_entries> winners;
  if (in_order && call.on_gpu()) winners.emplace(indices, target.shape(1));
  with_scatter(call, target, indices, values, mode, winners ? &*winners : nullptr,
               [&]<class Word, class Index, bool Flat>(
                   const kernel::loop<kernel::algorithm::scatter<Word, Index, Flat>>& moves) {
                 lookup<Index> map = moves.body.map;
                 map.inner = divisor::of(indices.shape(2));
                 if (!winners)
                   return call.in_turn(
                       failed, loop_of(count, find_outside<Index>{map, count == indices.shape(1)}), moves);
                 call.in_turn_on_gpu(failed, loop_of(count, open_claims<Index>{map, moves.body.winners}),
                                     loop_of(count, claim<Index>{map, moves.body.winners, count}), moves);
               });
}

}  // namespace ingot::detail::algorithm
