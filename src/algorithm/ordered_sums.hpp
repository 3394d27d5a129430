#pragma once

#include <atomic>

#include "algorithm/kernel/terms.hpp"
#include "core/vectorised.hpp"
#include "fusion/kernel/reducers.hpp"
#include "ingot/creation.hpp"
#include "parallel/step.hpp"

// The CPU's repeatable scatter-add of floats. Each bin takes its terms in order, in about twice their
// precision.
namespace ingot::detail::algorithm {

template <class T>
struct wide_sum;

/// It starts at -0, which leaves any number as it is.
template <>
struct wide_sum<float> {
  double total = -0.0;

  void add(float term) { total += term; }
  void add(wide_sum other) { total += other.total; }
  static bool is_sound() { return true; }
  float rounded() const { return static_cast<float>(total); }
};

template <>
struct wide_sum<double> {
  using compensated = kernel::reducer::compensated_sum<double>;
  compensated::state total{-0.0, -0.0};

  void add(double term) { total = compensated::merge(total, compensated::lift(term, 1, 0, 0)); }
  void add(wide_sum other) { total = compensated::merge(total, other.total); }
  /// The error term is NaN once anything has been infinite.
  bool is_sound() const { return kernel::is_finite(total.low); }
  double rounded() const {
    return kernel::select(total.low == 0, total.high, compensated::rounded(total.high, total.low, 1));
  }
};

/// A task has one line of the outer axis, a band of its bins, and a part of the entries. Each part has
/// its own sums, and their number depends on the shape alone, so the bits do not depend on the threads.
template <class T, class Index>
class ordered_sums {
 public:
  ordered_sums(const kernel::algorithm::scattered<T, Index>& terms, std::int64_t outer)
      : terms_(terms), outer_(outer) {}

  /// False, with nothing written, if an index is out of range.
  bool add_to(step& call, T* bins) const {
    const sum* const sums = totals(call, 1);
    if (sums == nullptr) return false;
    std::atomic<bool> has_left_some = false;
    for_ranges(bin_count_, 4 * default_grain, [&](std::int64_t first, std::int64_t end) {
      const std::int64_t left = vectorised([=] {
        std::int64_t any = 0;
#pragma omp simd reduction(| : any)
        for (std::int64_t i = first; i < end; ++i) any |= settle(bins[i], sums[i]);
        return any;
      });
      if (left != 0) has_left_some = true;
    });
    if (has_left_some) settle_overflows(bins, sums, totals(call, overflow_scale));
    return true;
  }

 private:
  using sum = wide_sum<T>;
  using source = kernel::algorithm::scattered<T, Index>;

  /// Terms so scaled cannot overflow on the way to their sum.
  static constexpr T overflow_scale = 0x1p-40;
  /// Rows from this width on are cut into bands of columns.
  static constexpr std::int64_t wide_row = 32;
  /// Each band of a line's bins reads all its indices, so more would gain nothing.
  static constexpr std::int64_t most_bands_of_bins = 4;

  /// Some entries of one line, and the columns or the bins from `left` to `right`.
  struct task {
    std::int64_t line;
    std::int64_t first;
    std::int64_t end;
    std::int64_t left;
    std::int64_t right;
    T scale;
    sum* sums;
  };

  /// Returns 1, with the bin left alone, if the sum may have overflowed.
  static std::int64_t settle(T& bin, const sum& terms) {
    sum total = terms;
    total.add(bin);
    bin = kernel::select(terms.is_sound(), total.rounded(), bin);
    return kernel::select<std::int64_t>(terms.is_sound(), 0, 1);
  }

  void settle_overflows(T* bins, const sum* sums, const sum* scaled) const {
    for (std::int64_t i = 0; i < bin_count_; ++i) {
      if (sums[i].is_sound()) continue;
      sum total = scaled[i];
      total.add(bins[i] * overflow_scale);
      bins[i] = total.rounded() / overflow_scale;
    }
  }

  /// Each bin's sum of its terms times `scale`, which the step keeps. Null if an index is out of range.
  const sum* totals(step& call, T scale) const {
    sum* const sums = call.write<sum>(empty({parts_ * bin_count_, sizeof(sum)}, uint8, cpu));
    const std::int64_t tasks = parts_ * outer_ * bands_;
    std::atomic<bool> is_valid = true;
    const auto run = [&](std::int64_t number) {
      if (!add_terms(task_at(number, scale, sums))) is_valid = false;
    };
    call.for_each_on_cpu(tasks, run, divide_up(default_grain * tasks, outer_ * entries_ * inner_));
    if (!is_valid) return nullptr;
    if (parts_ == 1) return sums;
    for_ranges(bin_count_, default_grain / parts_, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t part = 1; part < parts_; ++part) {
        for (std::int64_t i = first; i < end; ++i) sums[i].add(sums[part * bin_count_ + i]);
      }
    });
    return sums;
  }

  /// Whether a line's bins outgrow the cache, and its rows are too short to hide that.
  bool is_scattered() const {
    return inner_ < wide_row && length_ * inner_ > (1 << 20) / std::int64_t{sizeof(sum)};
  }

  task task_at(std::int64_t number, T scale, sum* sums) const {
    const std::int64_t band = number % bands_;
    const std::int64_t line = number / bands_ % outer_;
    const std::int64_t part = number / bands_ / outer_;
    const std::int64_t first = entries_ / parts_ * part;
    const std::int64_t cut = inner_ < wide_row ? length_ * inner_ : inner_;
    return {line,
            first,
            part + 1 == parts_ ? entries_ : first + entries_ / parts_,
            band * cut / bands_,
            (band + 1) * cut / bands_,
            scale,
            sums + part * bin_count_ + line * length_ * inner_};
  }

  bool add_terms(const task& work) const {
    for (std::int64_t row = 0; row < (inner_ < wide_row ? 1 : length_); ++row) {
      vectorised(
          [&, first = work.sums + row * inner_] { std::fill(first + work.left, first + work.right, sum{}); });
    }
    if (is_scattered())
      return inner_ == 1 ? add_in_batches<true>(terms_, work) : add_in_batches<false>(terms_, work);
    if (inner_ == 1) return add_elements(terms_, work);
    return add_rows(terms_, work, std::min(work.right, inner_));
  }

  // These take their arguments by value, so that no store can alias the fields.

  static bool add_elements(const source terms, const task work) {
    for (std::int64_t entry = work.first; entry < work.end; ++entry) {
      const auto term = terms.fetch_at({work.line, entry, 0});
      const std::int64_t position = terms.map.resolve(term.index);
      if (position < 0) return false;
      work.sums[position].add(term.value * work.scale);
    }
    return true;
  }

  /// Picks out a batch of the terms for its own bins, so that it can ask for those bins early.
  template <bool IsNarrowest>
  static bool add_in_batches(const source terms, const task work) {
    constexpr int batch = 1024;
    constexpr int ahead = 48;
    const std::int64_t width = IsNarrowest ? 1 : terms.map.inner.value;
    const auto own_bins = static_cast<std::uint64_t>(work.right - work.left);
    std::int64_t bins[batch];
    T values[batch];
    for (std::int64_t entry = work.first; entry < work.end;) {
      int kept = 0;
      for (const std::int64_t end = std::min(entry + batch / width, work.end); entry < end; ++entry) {
        for (std::int64_t column = 0; column < width; ++column) {
          const auto term = terms.fetch_at({work.line, entry, column});
          const std::int64_t position = terms.map.resolve(term.index);
          if (position < 0) return false;
          bins[kept] = position * width + column;
          values[kept] = term.value;
          kept += static_cast<std::uint64_t>(bins[kept] - work.left) < own_bins ? 1 : 0;
        }
      }
      for (int k = 0; k < kept; ++k) {
        if (k + ahead < kept) __builtin_prefetch(work.sums + bins[k + ahead], 1);
        work.sums[bins[k]].add(values[k] * work.scale);
      }
    }
    return true;
  }

  static bool add_rows(const source terms, const task work, std::int64_t right) {
    const bool shares_index = terms.map.indices.strides.inner == 0 && terms.values.strides.inner == sizeof(T);
    const std::int64_t run = shares_index ? right - work.left : 1;
    for (std::int64_t entry = work.first; entry < work.end; ++entry) {
      for (std::int64_t column = work.left; column < right; column += run) {
        const std::int64_t position = terms.map.resolve(terms.map.index_at({work.line, entry, column}));
        if (position < 0) return false;
        sum* const to = work.sums + position * terms.map.inner.value + column;
        const auto* const from = reinterpret_cast<const T*>(terms.values.at({work.line, entry, column}));
        for (std::int64_t i = 0; i < run; ++i) to[i].add(from[i] * work.scale);
      }
    }
    return true;
  }

  source terms_;
  std::int64_t outer_;
  std::int64_t entries_ = terms_.map.entries.value;
  std::int64_t inner_ = terms_.map.inner.value;
  std::int64_t length_ = terms_.map.length;
  std::int64_t bin_count_ = outer_ * length_ * inner_;
  /// Few enough that their sums are small beside the terms.
  std::int64_t parts_ = std::clamp<std::int64_t>(
      std::min(entries_ / (8 * length_), entries_* inner_ / default_grain), 1, divide_up(64, outer_));
  std::int64_t bands_ = std::clamp<std::int64_t>(is_scattered() ? most_bands_of_bins : inner_ / wide_row, 1,
                                                 divide_up(cpu_threads(), outer_* parts_));
};

}  // namespace ingot::detail::algorithm
