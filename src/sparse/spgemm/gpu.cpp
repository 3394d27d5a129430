#include <algorithm>
#include <bit>
#include <cstring>

#include "core/fail.hpp"
#include "fusion/visit.hpp"
#include "ingot/creation.hpp"
#include "ingot/subscript.hpp"
#include "sparse/spgemm/kernels.hpp"
#include "sparse/spgemm/sorted_rows.hpp"

namespace ingot::detail::sparse::spgemm {

using kernel::i64;
using namespace kernel::spgemm;

/// How the first pass shared out the rows.
struct schedule {
  array routes;
  /// A bit for each route that some row takes.
  i64 routes_used = 0;
  int tile_rows = 0;
  i64 piece_count = 0;
  array pieces{};
  std::vector<row_batch> batches{};
};

std::string source_of(gpu_kernel which, dtype index, dtype type) {
  const auto instance = [&](const char* header, const char* name, const std::string& more = "") {
    return entry_point(header, fmt::format("spgemm::{}<{}{}>", name, kernel::source_name(index), more));
  };
  const std::string value = fmt::format(", {}", kernel::source_name(type));
  const auto tables = [&](int share) {
    return instance("sparse/kernel/spgemm_fill.cuh", "fill_by_hashing", fmt::format("{}, {}", value, share));
  };
  switch (which) {
    case gpu_kernel::count_by_merging: return instance("sparse/kernel/spgemm_merge.cuh", "count_by_merging");
    case gpu_kernel::count_by_hashing: return instance("sparse/kernel/spgemm_count.cuh", "count_by_hashing");
    case gpu_kernel::columns_by_bitmap:
      return instance("sparse/kernel/spgemm_bitmap.cuh", "columns_by_bitmap");
    case gpu_kernel::fill_by_merging:
      return instance("sparse/kernel/spgemm_merge.cuh", "fill_by_merging", value);
    case gpu_kernel::fill_small_tables: return tables(small_share);
    case gpu_kernel::fill_large_tables: return tables(large_share);
    default: return instance("sparse/kernel/spgemm_fill.cuh", "fill_pieces", value);
  }
}

namespace {

void launch(step& call, const problem& work, gpu_kernel which, const arguments& bound, i64 threads_in_all,
            int block_threads, int shared_bytes = 0) {
  call.launch(source_of(which, work.index(), work.type()),
              {divide_up(threads_in_all, block_threads), 1, block_threads, shared_bytes}, &bound);
}

double mean_row_length(const parts& x) {
  return static_cast<double>(x.columns.size()) / static_cast<double>(x.offsets.size() - 1);
}

/// Small tiles fill the GPU evenly, and keep the rows in progress close together, and so in the cache.
int tile_rows_for(const problem& work) {
  const i64 warps = i64{512} * multiprocessors(work.where());
  return static_cast<int>(std::bit_floor<kernel::u64>(std::clamp<i64>(work.rows() / warps, 1, 32)));
}

/// Enough lanes, as a power of two, for a row with the usual number of products.
int counting_lanes_for(const problem& work, int tile_rows) {
  const double products = mean_row_length(work.a) * mean_row_length(work.b);
  int bits = by_4_lanes;
  while (bits < by_32_lanes && (products > (32 << bits) || tile_rows << bits < 32)) ++bits;
  return bits;
}

/// Room for a warp's rows, if they are not much longer than the mean.
int staged_entries_for(const parts& c) {
  return 32 * static_cast<int>(std::clamp(mean_row_length(c) * 1.0625 + 1, merged_products / 32.0, 40.0));
}

/// Fills every row but the sorted ones.
void fill(const problem& work, const schedule& plan, const parts& c, bool values_only) {
  step call("sparse product", work.where());
  arguments bound = work.bind(call, c, values_only);
  bound.routes = const_cast<kernel::u8*>(call.read<kernel::u8>(plan.routes));
  const auto in_tables = [&](gpu_kernel which, i64 warps, int share) {
    // As in warp_tables.
    const i64 bytes = i64{table_threads} * share * (2 * itemsize(work.type()) + 3 * itemsize(work.index()));
    launch(call, work, which, bound, 32 * warps, table_threads, static_cast<int>(bytes));
  };
  const auto used = [&](int first, int last) {
    return (plan.routes_used & ((2 << last) - (1 << first))) != 0;
  };
  bound.tile_rows = plan.tile_rows;
  const i64 tiles = divide_up(work.rows(), bound.tile_rows);

  if (used(merged, merged)) {
    bound.staged_entries = staged_entries_for(c);
    const i64 slots = i64{merge_threads} / 32 * (bound.staged_entries + bound.staged_entries / 32);
    const i64 bytes = slots * (itemsize(work.type()) + itemsize(work.index()));
    launch(call, work, gpu_kernel::fill_by_merging, bound, work.rows(), merge_threads,
           static_cast<int>(bytes));
  }
  if (used(by_4_lanes, by_32_lanes)) in_tables(gpu_kernel::fill_small_tables, tiles, small_share);
  if (used(by_large_table, by_large_table)) in_tables(gpu_kernel::fill_large_tables, tiles, large_share);
  if (plan.piece_count == 0) return;
  bound.piece_list = const_cast<piece*>(call.read<piece>(plan.pieces));
  bound.count = plan.piece_count;
  in_tables(gpu_kernel::fill_pieces, plan.piece_count, piece_share);
}

/// A product whose pattern is not known. With no long rows it waits for the device once.
class first_product {
 public:
  explicit first_product(const problem& work)
      : work_(work),
        plan_{.routes = empty({work.rows()}, uint8, work.where()), .tile_rows = tile_rows_for(work)},
        sizes_(empty({work.rows()}, work.index(), work.where())),
        long_list_(empty({work.rows()}, work.index(), work.where())),
        tallies_(zeros({i64{tally_length}}, int64, work.where())) {}

  std::optional<outcome> run() {
    count_short_rows();
    // Issued before the wait, since it is usually the final one.
    array offsets = offsets_from_lengths(sizes_, work_.index());
    read_tallies();
    if (counted_[long_rows] > 0) {
      count_long_rows();
      offsets = offsets_from_lengths(sizes_, work_.index());
    }
    if (!work_.can_index(counted_[entries])) return {};

    const parts c = work_.allocate(offsets, counted_[entries]);
    plan_.routes_used = counted_[routes_used];
    plan_.piece_count = counted_[pieces];
    if (plan_.piece_count > 0) write_long_columns(c);
    fill(work_, plan_, c, false);
    for (const batch_sums& each : sums_) each.place(work_, c, false);
    return outcome{c, std::make_shared<schedule>(std::move(plan_))};
  }

 private:
  void read_tallies() { counted_ = tallies_.to_vector<i64>(); }

  arguments with_lists(step& call, arguments bound) const {
    bound.routes = call.write<kernel::u8>(plan_.routes);
    bound.tallies = call.write<i64>(tallies_);
    bound.long_list = call.write<void>(long_list_);
    return bound;
  }

  arguments for_counting(step& call) const {
    arguments bound = with_lists(call, work_.bind(call));
    bound.c_offsets = call.write<void>(sizes_);
    return bound;
  }

  void count_short_rows() const {
    step call("sparse product sizes", work_.where());
    arguments bound = for_counting(call);
    bound.tile_rows = plan_.tile_rows;
    bound.counting_lanes = counting_lanes_for(work_, plan_.tile_rows);
    // A thread for each row pays only if there are rows enough to fill the GPU.
    bound.after_merging =
        work_.rows() >= 256L * multiprocessors(work_.where()) && mean_row_length(work_.a) <= merged_rows_of_b;
    if (bound.after_merging)
      launch(call, work_, gpu_kernel::count_by_merging, bound, work_.rows(), merge_threads);
    // Each warp ends with atomic additions to one place, so their number is limited.
    const i64 warps =
        std::min(divide_up(work_.rows(), plan_.tile_rows), i64{256} * multiprocessors(work_.where()));
    launch(call, work_, gpu_kernel::count_by_hashing, bound, 32 * warps, count_threads);
  }

  void visit_long_rows(step& call, const arguments& bound) const {
    launch(call, work_, gpu_kernel::columns_by_bitmap, bound, counted_[long_rows] * bitmap_threads,
           bitmap_threads);
  }

  void count_long_rows() {
    step call("sparse product's long rows", work_.where());
    const array list = empty({counted_[long_rows], 3}, int64, work_.where());
    arguments bound = for_counting(call);
    bound.sorted_list = call.write<sorted_row>(list);
    visit_long_rows(call, bound);
    read_tallies();
    if (counted_[sorted_rows] == 0) return;

    const std::vector<i64> fields = array(list(slice(0, counted_[sorted_rows]))).to_vector<i64>();
    std::vector<sorted_row> rows(counted_[sorted_rows]);
    std::memcpy(rows.data(), fields.data(), fields.size() * sizeof(i64));
    plan_.batches = batches_of(work_, std::move(rows));
    for (const row_batch& batch : plan_.batches)
      counted_[entries] += sums_.emplace_back(work_, batch, &sizes_).entries();
  }

  void write_long_columns(const parts& c) {
    step call("sparse product's long rows", work_.where());
    tallies_.assign(0);
    plan_.pieces = empty({plan_.piece_count, 2}, int64, work_.where());
    arguments bound = with_lists(call, work_.bind(call, c, false));
    bound.piece_list = call.write<piece>(plan_.pieces);
    visit_long_rows(call, bound);
  }

  const problem& work_;
  schedule plan_;
  array sizes_;
  array long_list_;
  array tallies_;
  std::vector<i64> counted_;
  std::vector<batch_sums> sums_;
};

}  // namespace

std::optional<outcome> multiply_on_gpu(const problem& work) { return first_product(work).run(); }

void refill_on_gpu(const problem& work, const schedule& plan, const parts& c) {
  if (!plan.batches.empty())
    refuse_if_recording("product_plan", "its longest rows are sorted, which waits for the device");
  fill(work, plan, c, true);
  for (const row_batch& batch : plan.batches) batch_sums(work, batch).place(work, c, true);
}

}  // namespace ingot::detail::sparse::spgemm
