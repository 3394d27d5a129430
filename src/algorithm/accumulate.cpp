#include "algorithm/arguments.hpp"
#include "algorithm/gather_scatter.hpp"
#include "algorithm/ordered_sums.hpp"
#include "algorithm/tally.hpp"
#include "core/fail.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::algorithm {

using namespace kernel::algorithm;
using kernel::loop_of;
using kernel::u32;
using kernel::u64;

namespace {

/// Additions into contiguous bins of a type that has atomics. A complex number is two neighbouring reals.
class additions {
 public:
  additions(array bins, array indices, array values, index_mode mode, const short_write* in_turn)
      : bins_(std::move(bins)),
        indices_(std::move(indices)),
        values_(std::move(values)),
        mode_(mode),
        in_turn_(in_turn),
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
    const scattered<T, Index> each = terms<T, Index>(call);
    T* const bins = call.write<T>(bins_);
    if (in_turn_ == nullptr) return tally(call, each, term_count(), bins, bin_count());
    call.in_turn(in_turn_->failed, loop_of(term_count(), find_outside<Index>{each.map, each.flat}),
                 loop_of(term_count(), tally_one<scattered<T, Index>>{each, bins}));
  }

  template <class T, class Index>
  void add_repeatably() const {
    if (indices_.shape(1) > UINT32_MAX)
      fail<size_error>("scatter_add", "a repeatable sum takes at most {} indices", UINT32_MAX);
    if (bins_.device().is_gpu()) return add_in_fixed_point<T, Index>();
    step call("scatter-add in order", cpu);
    const ordered_sums<T, Index> sums(terms<T, Index>(call), bins_.shape(0));
    if (!sums.add_to(call, call.write<T>(bins_)) && in_turn_ != nullptr) kernel::raise_flag(in_turn_->failed);
  }

 private:
  template <class T, class Index>
  void add_in_fixed_point() const {
    const std::int64_t entries = indices_.shape(1);
    // Room for every entry to go into one bin.
    const int bits = std::min(51, 62 - static_cast<int>(std::bit_width<u64>(entries)));
    const std::int64_t sum_count = bin_count() * digits_in<T>;
    const dims room{sum_count + divide_up(bin_count(), 2)};
    const array scratch =
        in_turn_ != nullptr ? empty(room, uint64, bins_.device()) : zeros(room, uint64, bins_.device());

    step call("scatter-add in fixed point", bins_.device());
    u64* const sums = call.write<u64>(scratch);
    auto* const exponents = reinterpret_cast<u32*>(sums + sum_count);
    const peaks<T, Index> sizes{terms<T, Index>(call)};
    const digits<T, Index> integers{sizes, exponents, bits};
    const settle_bins<T> settle{exponents, sums, call.write<T>(bins_), bits};
    if (in_turn_ != nullptr) {
      return call.in_turn_on_gpu(
          in_turn_->failed, loop_of(scratch.size(), clear_bins{sums}),
          loop_of(term_count(), tally_one<peaks<T, Index>>{sizes, exponents}),
          loop_of(term_count() * digits_in<T>, tally_one<digits<T, Index>>{integers, sums}),
          loop_of(bin_count(), settle));
    }
    tally_on_gpu(call, sizes, term_count(), exponents, bin_count());
    tally_on_gpu(call, integers, term_count() * digits_in<T>, sums, sum_count);
    call.for_each_on_gpu(bin_count(), settle);
  }

  std::int64_t bin_count() const { return bins_.size() * parts_; }
  std::int64_t term_count() const { return values_.size() * parts_; }

  template <class T, class Index>
  scattered<T, Index> terms(step& call) const {
    const std::int64_t inner = bins_.shape(2) * parts_;
    view3 values = view_of(call.read<void>(values_), values_);
    if (parts_ == 2) values.strides.inner = sizeof(T);
    return {lookup_of<Index>(call.read<void>(indices_), indices_, bins_.shape(1), inner, mode_), values,
            bins_.shape(0) * inner == 1};
  }

  array bins_;
  array indices_;
  array values_;
  index_mode mode_;
  const short_write* in_turn_;
  int parts_;
};

void add_into(const array& bins, const array& indices, const array& values, index_mode mode, bool repeatable,
              const short_write* in_turn) {
  const additions all(bins, indices, values, mode, in_turn);
  const dtype type = real_type(bins.dtype());
  with_index(indices, [&]<class Index>(Index) {
    if (is_integer(type))
      return itemsize(type) == 4 ? all.add_in_any_order<u32, Index>() : all.add_in_any_order<u64, Index>();
    if (type == float32)
      return repeatable ? all.add_repeatably<float, Index>() : all.add_in_any_order<float, Index>();
    repeatable ? all.add_repeatably<double, Index>() : all.add_in_any_order<double, Index>();
  });
}

}  // namespace

void accumulate_lines(const array& target, const array& indices, const array& values, index_mode mode,
                      bool deterministic, const short_write* in_turn) {
  const dtype type = target.dtype();
  const bool inexact = type > uint64;
  const dtype wide = itemsize(type) >= 4 ? type : inexact ? float32 : int32;
  const bool in_place = wide == type && target.is_contiguous();
  const bool repeatable = inexact && deterministic;
  if (in_turn == nullptr && (repeatable || !in_place) && indices.shape(1) < target.shape(1) / 4) {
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
  add_into(bins, indices, as_type(values, wide), mode, repeatable, in_turn);
  if (!in_place) array(target).assign(as_type(bins, type));
}

}  // namespace ingot::detail::algorithm
