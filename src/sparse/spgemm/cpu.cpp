#include <algorithm>
#include <atomic>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "fusion/kernel/complex_ops.hpp"
#include "ingot/creation.hpp"
#include "sparse/spgemm/backend.hpp"

// Gustavson's method: one pass counts each row's columns, and another adds up its products.
namespace ingot::detail::sparse::spgemm {
namespace {

using kernel::i64;
using kernel::spgemm::no_column;
using kernel::spgemm::no_value;
using kernel::spgemm::operands;

/// Sorts distinct columns into `sorted`. `marks` is scratch, and holds zeros between calls.
template <class Index>
[[gnu::noinline]] void sort_columns(std::span<const Index> met, Index* sorted,
                                    std::vector<kernel::u64>& marks) {
  const Index* const columns = met.data();
  const i64 size = std::ssize(met);
  if (size > 32) {
    const auto [lowest, highest] = std::ranges::minmax(met);
    const i64 words = (highest - lowest) / 64 + 1;
    if (words <= std::min(size / 8, 32L) * size) {
      if (words > std::ssize(marks)) marks.resize(words);
      for (const Index column : met) marks[(column - lowest) >> 6] |= 1UL << ((column - lowest) & 63);
      for (i64 word = 0; word < words; ++word) {
        for (auto bits = std::exchange(marks[word], 0); bits != 0; bits &= bits - 1)
          *sorted++ = static_cast<Index>(lowest + 64 * word + std::countr_zero(bits));
      }
      return;
    }
  }
  // Counting the smaller ones takes no branch, and is done in vectors.
  if (size > (sizeof(Index) == 4 ? 160 : 32)) return std::sort(sorted, std::copy_n(columns, size, sorted));
  for (i64 i = 0; i < size; ++i) {
    int rank = 0;
    for (i64 j = 0; j < size; ++j) rank += columns[j] < columns[i];
    sorted[rank] = columns[i];
  }
}

/// One row at a time, in a table that is sized by the row: a hash table, or else a slot for each column of
/// the row's extent if that is no larger.
template <class Index, class T>
class accumulator {
 public:
  /// Given `all_columns`, every row has a slot for each of so many, and need not be looked over first.
  accumulator(const kernel::spgemm::arguments& bound, i64 all_columns)
      : x_{bound}, all_columns_(all_columns) {
    make_room(all_columns, all_columns);
    table_ = {columns_.data(), 0, true, 0};
  }

  Index count(i64 row) {
    const Index size = gather(row, no_column<Index>);
    for (Index i = 0; i < size; ++i) columns_[used_[i]] = no_column<Index>;
    return size;
  }

  void fill(i64 row) {
    const Index first = x_.c_offset(row);
    const Index size = x_.c_offset(row + 1) - first;
    if (size == 0) return;
    gather(row, size);
    Index* const sorted = &x_.c_column(first);
    if (!x_.values_only) list_in_order(size, sorted);
    for (Index i = 0; i < size; ++i) x_.c_value(first + i) = sums_[table_.slot_of(sorted[i])];
    for (Index i = 0; i < size; ++i) {
      columns_[used_[i]] = no_column<Index>;
      sums_[used_[i]] = {};
    }
  }

 private:
  using Slot = kernel::wrapping<Index>;

  struct table {
    const Index* columns;
    int bits;
    bool direct;
    Index lowest;

    /// Where the column is, or else where it should go.
    i64 slot_of(Index column) const {
      if (direct) return column - lowest;
      i64 slot = kernel::spgemm::home_slot(column, bits);
      while (columns[slot] != column && columns[slot] != no_column<Index>)
        slot = (slot + 1) & ((1L << bits) - 1);
      return slot;
    }
  };

  void prepare(i64 row, i64 most_columns) {
    i64 products = 0;
    Index lowest = no_column<Index>;
    Index highest = 0;
    for (Index at = x_.a_offset(row); at < x_.a_offset(row + 1); ++at) {
      const Index first = x_.b_offset(x_.a_column(at));
      const Index end = x_.b_offset(x_.a_column(at) + 1);
      if (first == end) continue;
      products += end - first;
      lowest = std::min(lowest, x_.b_column(first));
      highest = std::max(highest, x_.b_column(end - 1));
    }
    const i64 extent = products > 0 ? highest - lowest + 1 : 0;
    const i64 most = std::min({products, extent, most_columns});
    // Room is cheap while the table stays in the cache, and each collision is a branch mispredicted.
    const int bits =
        static_cast<int>(std::bit_width<kernel::u64>(std::max(most, std::min(8 * most, 4096L)) + 15)) + 1;
    const bool direct = extent <= std::max(1L << bits, std::min(64 * products, 1L << 18));
    make_room(direct ? extent : 1L << bits, most);
    table_ = {columns_.data(), bits, direct, lowest};
  }

  void make_room(std::size_t slots, std::size_t entries) {
    if (slots > columns_.size()) {
      columns_.resize(slots, no_column<Index>);
      sums_.resize(slots);
    }
    if (entries > used_.size()) used_.resize(entries);
  }

  /// Adds up the row, and returns how many slots it used.
  Index gather(i64 row, i64 most_columns) {
    if (all_columns_ == 0) prepare(row, most_columns);
    // Copies that no store can alias.
    const operands<Index, T> x = x_;
    const table places = table_;
    Index* const columns = columns_.data();
    T* const sums = sums_.data();
    Slot* const used = used_.data();
    Index size = 0;
    for (Index at = x.a_offset(row), last = x.a_offset(row + 1); at < last; ++at) {
      const Index k = x.a_column(at);
      [[maybe_unused]] const T left = x.a_value(at);
      for (Index in_b = x.b_offset(k), end = x.b_offset(k + 1); in_b < end; ++in_b) {
        const Index column = x.b_column(in_b);
        const i64 slot = places.slot_of(column);
        if (columns[slot] != column) {
          columns[slot] = column;
          used[size++] = slot;
        }
        if constexpr (!kernel::same<T, no_value>)
          sums[slot] = kernel::op::add(sums[slot], kernel::op::multiply(left, x.b_value(in_b)));
      }
    }
    return size;
  }

  void list_in_order(Index size, Index* sorted) {
    met_.resize(size);
    for (Index i = 0; i < size; ++i) met_[i] = columns_[used_[i]];
    sort_columns<Index>(met_, sorted, marks_);
  }

  operands<Index, T> x_;
  i64 all_columns_;
  table table_{};
  std::vector<Index> columns_;
  std::vector<T> sums_;
  std::vector<Slot> used_;
  std::vector<Index> met_;
  std::vector<kernel::u64> marks_;
};

/// Rows differ widely in cost, so each thread keeps its table and takes a few rows at a time.
class row_dealer {
 public:
  explicit row_dealer(const problem& work) : rows_(work.rows()) {
    const double products = static_cast<double>(work.a.columns.size()) *
                            static_cast<double>(work.b.columns.size()) /
                            static_cast<double>(work.b.offsets.size());
    threads_ = products > default_grain ? cpu_threads() : 1;
    run_ = std::clamp<i64>(rows_ / (64L * threads_), 1, 2048);
  }

  int threads() const { return threads_; }

  template <class Body>
  void on_each_thread(step& call, const Body& body) {
    call.on_cpu([&] { for_ranges(threads_, 1, [&](i64, i64) { body(); }); });
  }

  /// Calls visit(row) for this thread's share.
  template <class Visit>
  void take(Visit visit) {
    for (i64 first = 0; (first = next_.fetch_add(run_)) < rows_;) {
      for (i64 row = first; row < std::min(first + run_, rows_); ++row) visit(row);
    }
  }

 private:
  i64 rows_;
  int threads_;
  i64 run_;
  std::atomic<i64> next_ = 0;
};

/// The number of columns, if a slot for each on every thread takes about the operands' memory or less; else
/// 0.
i64 all_columns_for(const problem& work, int threads) {
  return work.cols <= (work.a.columns.size() + work.b.columns.size()) / threads ? work.cols : 0;
}

void fill(const problem& work, const parts& c, bool values_only) {
  step call("sparse product", cpu);
  const auto bound = work.bind(call, c, values_only);
  row_dealer rows(work);
  with_index_and_value(work.index(), work.type(), [&]<class Index, class T>(Index, T) {
    rows.on_each_thread(call, [&] {
      accumulator<Index, T> sums(bound, all_columns_for(work, rows.threads()));
      rows.take([&](i64 row) { sums.fill(row); });
    });
  });
}

}  // namespace

std::optional<outcome> multiply_on_cpu(const problem& work) {
  const array sizes = empty({work.rows()}, work.index(), cpu);
  std::atomic<i64> entries = 0;
  step call("sparse product sizes", cpu);
  const auto bound = work.bind(call);
  row_dealer rows(work);
  with_index_type(work.index(), [&]<class Index>(Index) {
    auto* const size_of = call.write<Index>(sizes);
    rows.on_each_thread(call, [&] {
      accumulator<Index, no_value> columns(bound, all_columns_for(work, rows.threads()));
      i64 total = 0;
      rows.take([&](i64 row) { total += size_of[row] = columns.count(row); });
      entries += total;
    });
  });
  if (!work.can_index(entries)) return {};
  const parts c = work.allocate(offsets_from_lengths(sizes, work.index()), entries);
  fill(work, c, false);
  return outcome{c};
}

void refill_on_cpu(const problem& work, const parts& c) { fill(work, c, true); }

}  // namespace ingot::detail::sparse::spgemm
