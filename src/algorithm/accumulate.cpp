#include "algorithm/arguments.hpp"
#include "algorithm/gather_scatter.hpp"
#include "algorithm/tally.hpp"
#include "core/fail.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::algorithm {

using namespace kernel::algorithm;
using kernel::i64;
using kernel::u32;
using kernel::u64;

namespace {

/// Additions into contiguous bins of a type that has atomics. A complex number is two neighbouring reals.
class additions {
 public:
  additions(array bins, array indices, array values, index_mode mode)
      : bins_(std::move(bins)),
        indices_(std::move(indices)),
        values_(std::move(values)),
        mode_(mode),
        parts_(is_complex(bins_.dtype()) ? 2 : 1) {
    if (parts_ == 1) return;
    values_ = packed(values_, values_.dtype());
    if (const dims shape = indices_.shape(); shape[2] > 1) {
      indices_ = reshape(broadcast_to(expand_dims(indices_, 3), {shape[0], shape[1], shape[2], 2}),
                         {shape[0], shape[1], 2 * shape[2]});
    }
  }

  template <class T, class Index>
  void add_in_any_order() const {
    step call("scatter-add", bins_.device());
    run(call, terms<T, Index>(call), bins_);
  }

  template <class T, class Index>
  void add_in_fixed_point() const {
    const std::int64_t entries = indices_.shape(1);
    if (entries > UINT32_MAX)
      fail<size_error>("scatter_add", "a repeatable sum takes at most {} indices", UINT32_MAX);
    // Room for every entry to go into one bin.
    const int bits = std::min(51, 62 - static_cast<int>(std::bit_width<u64>(entries)));
    const auto scratch = [&](dtype type) { return zeros({bin_count()}, type, bins_.device()); };

    const array exponents = scratch(uint32);
    step call("scatter-add in fixed point", bins_.device());
    run(call, peaks<T, Index>{terms<T, Index>(call)}, exponents);
    const auto sums = [&](bool low) {
      const array totals = scratch(int64);
      run(call, digits<T, Index>{terms<T, Index>(call), call.read<u32>(exponents), bits, low}, totals);
      return totals;
    };
    const array high = sums(false);
    const i64* low = sizeof(T) == 8 ? call.read<i64>(sums(true)) : nullptr;
    call.for_each(bin_count(), settle_bins<T>{call.read<u32>(exponents), call.read<i64>(high), low,
                                              call.write<T>(bins_), bits});
  }

 private:
  std::int64_t bin_count() const { return bins_.size() * parts_; }

  template <class T, class Index>
  scattered<T, Index> terms(step& call) const {
    const std::int64_t inner = bins_.shape(2) * parts_;
    view3 values = view_of(call.read<void>(values_), values_);
    if (parts_ == 2) values.strides.inner = sizeof(T);
    return {lookup_of<Index>(call.read<void>(indices_), indices_, bins_.shape(1), inner, mode_), values,
            bins_.shape(0) * inner == 1};
  }

  template <class Terms>
  void run(step& call, const Terms& each, const array& into) const {
    tally(call, each, values_.size() * parts_, into, bin_count());
  }

  array bins_;
  array indices_;
  array values_;
  index_mode mode_;
  int parts_;
};

void add_into(const array& bins, const array& indices, const array& values, index_mode mode,
              bool fixed_point) {
  const additions all(bins, indices, values, mode);
  const dtype type = real_type(bins.dtype());
  with_index(indices, [&]<class Index>(Index) {
    if (is_integer(type))
      return itemsize(type) == 4 ? all.add_in_any_order<u32, Index>() : all.add_in_any_order<u64, Index>();
    if (type == float32)
      return fixed_point ? all.add_in_fixed_point<float, Index>() : all.add_in_any_order<float, Index>();
    fixed_point ? all.add_in_fixed_point<double, Index>() : all.add_in_any_order<double, Index>();
  });
}

}  // namespace

void accumulate_lines(const array& target, const array& indices, const array& values, index_mode mode,
                      bool deterministic) {
  const dtype type = target.dtype();
  const bool inexact = type > uint64;
  const dtype wide = itemsize(type) >= 4 ? type : inexact ? float32 : int32;
  const bool in_place = wide == type && target.is_contiguous();
  const bool fixed_point = inexact && deterministic;
  if ((fixed_point || !in_place) && indices.shape(1) < target.shape(1) / 4) {
    // Add to copies of just the named elements, each held by the last entry that names it.
    const array named = gather_lines(target, indices, mode);
    if (is_sparse_in(indices, target.shape(1))) {
      const array last = last_entries_by_sorting(indices, target.shape(1), mode);
      accumulate_lines(named, last, values, index_mode::clip, deterministic);
      return scatter_lines(target, indices, gather_lines(named, last, index_mode::clip), mode);
    }
    const last_entries winners(indices, target.shape(1), mode, false);
    accumulate_lines(named, gather_lines(winners.entries, indices, mode), values, index_mode::clip,
                     deterministic);
    return scatter_lines(target, indices, named, mode, &winners);
  }
  const array bins = packed(target, wide);
  add_into(bins, indices, as_type(values, wide), mode, fixed_point);
  if (!in_place) array(target).assign(as_type(bins, type));
}

}  // namespace ingot::detail::algorithm
