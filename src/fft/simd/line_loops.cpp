#include "fft/line_loops.hpp"

namespace ingot::detail::fourier {
namespace {

using namespace kernel;
using namespace kernel::fourier;

INGOT_FN place place_of(const line_group& group, i64 line) {
  place where = group.start;
  where.at[0] += line;
  if (group.counts_segments) where.segment += line;
  return where;
}

template <bool Reads, bool Checked, class Cursor>
INGOT_FN void move_value(const Cursor& line, i64 i, typename Cursor::value& buffered) {
  if constexpr (Reads) {
    buffered = line.template read<Checked>(i);
  } else {
    line.template write<Checked>(i, buffered);
  }
}

INGOT_FN extent<i64> within(extent<i64> inner, extent<i64> outer) {
  const i64 first = lesser(greater(inner.first, outer.first), outer.end);
  return {first, greater(first, lesser(inner.end, outer.end))};
}

template <bool Reads, class Cursor>
INGOT_FN void move_edges(const Cursor& line, extent<i64> all, extent<i64> inner,
                         typename Cursor::value* buffer) {
  for (i64 i = all.first; i < inner.first; ++i) move_value<Reads, true>(line, i, buffer[i]);
  for (i64 i = inner.end; i < all.end; ++i) move_value<Reads, true>(line, i, buffer[i]);
}

template <class Cursor, bool Reads>
void move_along(const port& given, const line_group& group) {
  // A copy that no store can alias.
  const port end = given;
  const extent<i64> all{group.first, group.end};
  for (i64 j = 0; j < group.count; ++j) {
    const Cursor line(end, place_of(group, j));
    auto* const buffer = static_cast<typename Cursor::value*>(group.buffer) + j * group.distance;
    const extent<i64> inner = within(line.interior(), all);
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (i64 i = inner.first; i < inner.end; ++i) move_value<Reads, false>(line, i, buffer[i]);
    move_edges<Reads>(line, all, inner, buffer);
  }
}

/// Takes one value of every line at a time, and asks early for the rows to come, which are pages apart.
template <class Cursor, bool Reads>
void move_across(const port& given, const line_group& group) {
  using stored = typename Cursor::stored;
  constexpr i64 rows_ahead = 12;
  const port end = given;
  const extent<i64> all{group.first, group.end};
  const i64 count = group.count;
  const i64 distance = group.distance;
  auto* const buffer = static_cast<typename Cursor::value*>(group.buffer);
  Cursor lines[line_group::widest];
  extent<i64> inner = all;
  for (i64 j = 0; j < count; ++j) {
    lines[j] = Cursor(end, place_of(group, j));
    inner = within(lines[j].interior(), inner);
  }
  const stored* const first = end.values.line<stored, max_axes>(group.start);
  const i64 stride = end.values.strides[0];
  for (i64 i = inner.first; i < inner.end; ++i) {
    const stored* const later = first + (i + rows_ahead) * end.values.step;
    for (i64 j = 0; j < count; j += 64 / sizeof(stored)) __builtin_prefetch(later + j * stride, !Reads, 2);
    __builtin_prefetch(later + (count - 1) * stride, !Reads, 2);
    for (i64 j = 0; j < count; ++j)
      move_value<Reads, false>(lines[0].moved(j * stride), i, buffer[j * distance + i]);
  }
  const auto checked = [&](i64 from, i64 to) {
    for (i64 i = from; i < to; ++i) {
      for (i64 j = 0; j < count; ++j) move_value<Reads, true>(lines[j], i, buffer[j * distance + i]);
    }
  };
  checked(all.first, inner.first);
  checked(inner.end, all.end);
}

template <class T, form How, bool Reads>
void move(const port& end, const line_group& group, bool across) {
  if (across) return move_across<cursor<T, How>, Reads>(end, group);
  if (end.values.step == 1) return move_along<cursor<T, How, weighting::none, true>, Reads>(end, group);
  move_along<cursor<T, How>, Reads>(end, group);
}

template <class T, class Value>
void weigh(const layout& weights, const layout* coarse, double scale, const line_group& group) {
  const auto factor = static_cast<T>(scale);
  const i64 end = group.end;
  for (i64 j = 0; j < group.count; ++j) {
    Value* __restrict const x = static_cast<Value*>(group.buffer) + j * group.distance;
    if (weights.first == nullptr) {
      for (i64 i = group.first; i < end; ++i) x[i] = times(x[i], factor);
      continue;
    }
    const Value* const w = weights.line<Value, max_axes>(place_of(group, j));
    if (coarse == nullptr) {
      const i64 step = weights.step;
      for (i64 i = group.first; i < end; ++i) x[i] = times(times(x[i], w[i * step]), factor);
      continue;
    }
    const Value* const large = coarse->line<Value, max_axes>(place_of(group, j));
    for (i64 block = group.first; block < end; block += fine_weights) {
      const Value shared = times(large[block / fine_weights], factor);
      const i64 count = lesser<i64>(fine_weights, end - block);
      for (i64 i = 0; i < count; ++i) x[block + i] = times(x[block + i], times(w[i], shared));
    }
  }
}

template <class T, form How>
constexpr line_loops loops{move<T, How, true>, move<T, How, false>, weigh<T, typename cursor<T, How>::value>};

/// In the order of `form`.
template <class T>
constexpr line_loops every_form[] = {
    loops<T, form::complex>, loops<T, form::real>,        loops<T, form::real_parts>, loops<T, form::pairs>,
    loops<T, form::powers>,  loops<T, form::evens_first>, loops<T, form::cosines>,    loops<T, form::folded>};

}  // namespace

line_loops INGOT_ISA::find_line_loops(dtype precision, form how) {
  return (precision == float32 ? every_form<f32> : every_form<f64>)[static_cast<int>(how)];
}

}  // namespace ingot::detail::fourier
