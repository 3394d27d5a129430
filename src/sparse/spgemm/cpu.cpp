#include <algorithm>
#include <atomic>
#include <optional>
#include <vector>

#include "ingot/creation.hpp"
#include "sparse/spgemm/accumulator.hpp"

// Gustavson's method. A row's place in c is known only when all before it are counted, so finished rows wait
// in a store of limited size. Those that it has no room for are only counted, and added up in a second pass.
namespace ingot::detail::sparse::spgemm {
namespace {

/// Rows differ widely in cost, so each thread keeps its table and takes a few rows at a time.
class row_dealer {
 public:
  explicit row_dealer(const problem& work) : rows_(work.rows()) {
    const double products = static_cast<double>(work.a.columns.size()) *
                            static_cast<double>(work.b.columns.size()) /
                            static_cast<double>(work.b.offsets.size());
    threads_ = products > default_grain ? cpu_threads() : 1;
    run_ = std::clamp<i64>(rows_ / (64L * threads_), 1, 1024);
  }

  int threads() const { return threads_; }

  template <class Body>
  void on_each_thread(step& call, const Body& body) {
    next_ = 0;
    call.on_cpu([&] { for_ranges(threads_, 1, [&](i64, i64) { body(); }); });
  }

  i64 runs() const { return divide_up(rows_, run_); }

  /// Calls visit(run, first row, end) for this thread's share.
  template <class Visit>
  void take(Visit visit) {
    for (i64 run = 0; (run = next_++) < runs();) visit(run, run * run_, std::min((run + 1) * run_, rows_));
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

/// Runs of finished rows, in the order in which they were done.
struct waiting_rows {
  static constexpr i64 absent = -1;

  array columns;
  array values;
  /// For each run.
  std::vector<i64> starts;
};

/// Writes each row's size, keeps the rows that fit, and returns the number of entries.
template <class Index, class T>
i64 first_pass(const problem& work, row_dealer& rows, const array& sizes, waiting_rows& kept) {
  step call("sparse product sizes", cpu);
  const auto bound = work.bind(call);
  auto* const size_of = call.write<Index>(sizes);
  auto* const kept_columns = call.write<Index>(kept.columns);
  auto* const kept_values = call.write<T>(kept.values);
  const i64 room = kept.columns.size();
  const i64 all_columns = all_columns_for(work, rows.threads());
  kept.starts.assign(rows.runs(), waiting_rows::absent);
  std::atomic<i64> entries = 0;
  rows.on_each_thread(call, [&] {
    std::optional<accumulator<Index, T>> sums(std::in_place, work, bound, all_columns);
    std::optional<accumulator<Index, no_value>> counter;
    std::vector<Index> columns;
    std::vector<T> values;
    rows.take([&](i64 run, i64 row, i64 end) {
      i64 total = 0;
      for (const i64 left = room - entries; sums && row < end && total < left; ++row) {
        const Index size = size_of[row] = sums->gather(row);
        if (total + size > std::ssize(columns)) {
          columns.resize(total + size + 1024);
          values.resize(columns.size());
        }
        sums->write(size, columns.data() + total, values.data() + total);
        total += size;
      }
      if (row < end && !counter) {
        sums.reset();
        counter.emplace(work, bound, all_columns);
      }
      for (; counter && row < end; ++row) total += size_of[row] = counter->count(row);
      const i64 start = entries.fetch_add(total);
      if (counter || start + total > room) return;
      std::copy_n(columns.data(), total, kept_columns + start);
      std::copy_n(values.data(), total, kept_values + start);
      kept.starts[run] = start;
    });
  });
  return entries;
}

/// With no `kept`, c already has its columns.
void fill(const problem& work, row_dealer& rows, const parts& c, const waiting_rows* kept) {
  step call("sparse product", cpu);
  const auto bound = work.bind(call, c, kept == nullptr);
  with_index_and_value(work.index(), work.type(), [&]<class Index, class T>(Index, T) {
    const operands<Index, T> x{bound};
    const Index* const kept_columns = kept != nullptr ? call.read<Index>(kept->columns) : nullptr;
    const T* const kept_values = kept != nullptr ? call.read<T>(kept->values) : nullptr;
    rows.on_each_thread(call, [&] {
      std::optional<accumulator<Index, T>> sums;
      rows.take([&](i64 run, i64 row, i64 end) {
        const Index first = x.c_offset(row);
        const Index size = x.c_offset(end) - first;
        if (size == 0) return;
        if (kept != nullptr && kept->starts[run] != waiting_rows::absent) {
          std::copy_n(kept_columns + kept->starts[run], size, &x.c_column(first));
          std::copy_n(kept_values + kept->starts[run], size, &x.c_value(first));
          return;
        }
        if (!sums) sums.emplace(work, bound, all_columns_for(work, rows.threads()));
        for (; row < end; ++row) sums->fill(row);
      });
    });
  });
}

}  // namespace

std::optional<outcome> multiply_on_cpu(const problem& work) {
  const array sizes = empty({work.rows()}, work.index(), cpu);
  const i64 room = (work.a.columns.size() + work.b.columns.size()) / 2;
  waiting_rows kept{empty({room}, work.index(), cpu), empty({room}, work.type(), cpu), {}};
  row_dealer rows(work);
  i64 entries = 0;
  with_index_and_value(work.index(), work.type(), [&]<class Index, class T>(Index, T) {
    entries = first_pass<Index, T>(work, rows, sizes, kept);
  });
  if (!work.can_index(entries)) return {};
  const parts c = work.allocate(offsets_from_lengths(sizes, work.index()), entries);
  fill(work, rows, c, &kept);
  return outcome{c};
}

void refill_on_cpu(const problem& work, const parts& c) {
  row_dealer rows(work);
  fill(work, rows, c, nullptr);
}

}  // namespace ingot::detail::sparse::spgemm
