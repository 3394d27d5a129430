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
  float rounded() const { return static_cast<float>(total); }
};

template <>
struct wide_sum<double> {
  using compensated = kernel::reducer::compensated_sum<double>;
  compensated::state total{-0.0, -0.0};

  void add(double term) { total = compensated::merge(total, compensated::lift(term, 1, 0, 0)); }
  void add(wide_sum other) { total = compensated::merge(total, other.total); }
  double rounded() const { return kernel::select(total.low == 0, total.high, compensated::finish(total, 1)); }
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
    const array scratch = empty({parts_ * bin_count_, sizeof(sum)}, uint8, cpu);
    sum* const sums = call.write<sum>(scratch);
    const std::int64_t tasks = parts_ * outer_ * bands_;
    std::atomic<bool> is_valid = true;
    const auto gather = [&](std::int64_t task) {
      if (!gather_terms(task, sums)) is_valid = false;
    };
    call.for_each_on_cpu(tasks, gather, divide_up(default_grain * tasks, outer_ * entries_ * inner_));
    if (!is_valid) return false;
    for_ranges(bin_count_, 4 * default_grain / parts_, [&](std::int64_t first, std::int64_t end) {
      vectorised([=, parts = parts_, count = bin_count_] {
        for (std::int64_t part = 1; part < parts; ++part) {
          for (std::int64_t i = first; i < end; ++i) sums[i].add(sums[part * count + i]);
        }
#pragma omp simd
        for (std::int64_t i = first; i < end; ++i) settle(bins[i], sums[i]);
      });
    });
    return true;
  }

 private:
  using sum = wide_sum<T>;

  bool outgrows_cache() const { return length_ > (1 << 20) / std::int64_t{sizeof(sum)}; }

  static void settle(T& bin, sum total) {
    total.add(bin);
    bin = total.rounded();
  }

  bool gather_terms(std::int64_t task, sum* sums) const {
    const std::int64_t part = task / (outer_ * bands_);
    const std::int64_t line = task / bands_ % outer_;
    const std::int64_t cut = inner_ > 1 ? inner_ : length_;
    const std::int64_t left = task % bands_ * cut / bands_;
    const std::int64_t right = (task % bands_ + 1) * cut / bands_;
    const std::int64_t first = entries_ / parts_ * part;
    const std::int64_t end = part + 1 == parts_ ? entries_ : first + entries_ / parts_;
    sum* const own = sums + part * bin_count_ + line * length_ * inner_;
    if (inner_ == 1) {
      vectorised([=] { std::fill(own + left, own + right, sum{}); });
      return outgrows_cache() ? add_elements_within(terms_, line, first, end, left, right, own)
                              : add_elements(terms_, line, first, end, own);
    }
    for (std::int64_t row = 0; row < length_; ++row)
      std::fill(own + row * inner_ + left, own + row * inner_ + right, sum{});
    for (std::int64_t entry = first; entry < end; ++entry) {
      if (!add_row(terms_, {line, entry, left}, right - left, own + left)) return false;
    }
    return true;
  }

  // The terms come by value, so that no store can alias their fields.

  static bool add_elements(const kernel::algorithm::scattered<T, Index> terms, std::int64_t line,
                           std::int64_t first, std::int64_t end, sum* sums) {
    for (std::int64_t entry = first; entry < end; ++entry) {
      const auto term = terms.fetch_at({line, entry, 0});
      const std::int64_t position = terms.map.resolve(term.index);
      if (position < 0) return false;
      sums[position].add(term.value);
    }
    return true;
  }

  /// Picks out a batch of the terms for bins `left` to `right`, so that it can ask for those bins early.
  static bool add_elements_within(const kernel::algorithm::scattered<T, Index> terms, std::int64_t line,
                                  std::int64_t first, std::int64_t end, std::int64_t left, std::int64_t right,
                                  sum* sums) {
    constexpr int batch = 1024;
    constexpr int ahead = 48;
    std::int64_t positions[batch];
    T values[batch];
    for (; first < end; first += batch) {
      int kept = 0;
      for (std::int64_t entry = first; entry < std::min(first + batch, end); ++entry) {
        const auto term = terms.fetch_at({line, entry, 0});
        const std::int64_t position = terms.map.resolve(term.index);
        if (position < 0) return false;
        positions[kept] = position;
        values[kept] = term.value;
        kept +=
            static_cast<std::uint64_t>(position - left) < static_cast<std::uint64_t>(right - left) ? 1 : 0;
      }
      for (int k = 0; k < kept; ++k) {
        if (k + ahead < kept) __builtin_prefetch(sums + positions[k + ahead], 1);
        sums[positions[k]].add(values[k]);
      }
    }
    return true;
  }

  static bool add_row(const kernel::algorithm::scattered<T, Index> terms, kernel::algorithm::site start,
                      std::int64_t width, sum* sums) {
    const bool shares_index = terms.map.indices.strides.inner == 0 && terms.values.strides.inner == sizeof(T);
    const std::int64_t run = shares_index ? width : 1;
    for (std::int64_t done = 0; done < width; done += run, start.inner += run) {
      const std::int64_t position = terms.map.resolve(terms.map.index_at(start));
      if (position < 0) return false;
      sum* const to = sums + position * terms.map.inner.value + done;
      const auto* const from = reinterpret_cast<const T*>(terms.values.at(start));
      for (std::int64_t i = 0; i < run; ++i) to[i].add(from[i]);
    }
    return true;
  }

  kernel::algorithm::scattered<T, Index> terms_;
  std::int64_t outer_;
  std::int64_t entries_ = terms_.map.entries.value;
  std::int64_t inner_ = terms_.map.inner.value;
  std::int64_t length_ = terms_.map.length;
  std::int64_t bin_count_ = outer_ * length_ * inner_;
  /// Few enough that their sums are small beside the terms.
  std::int64_t parts_ = std::clamp<std::int64_t>(
      std::min(entries_ / (8 * length_), entries_* inner_ / default_grain), 1, divide_up(64, outer_));
  std::int64_t bands_ = std::clamp<std::int64_t>(inner_ == 1 && outgrows_cache() ? length_ : inner_ / 32, 1,
                                                 divide_up(cpu_threads(), outer_* parts_));
};

}  // namespace ingot::detail::algorithm
