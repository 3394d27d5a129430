#include "fusion/cpu/reduce.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <memory>

#include "fusion/cpu/flush_scope.hpp"
#include "fusion/cpu/sharing.hpp"
#include "fusion/kernel/arguments.hpp"

namespace ingot::detail::host {
namespace {

/// Whether the job is an any() or an all() with one result.
bool is_search(const job& work) {
  return work.accessors[0].type == boolean &&
         std::ranges::all_of(std::span(work.accessors[0].strides, work.rank()), std::logical_not());
}

/// Stops once an element has decided the answer.
void run_search(const job& work, const tiling& tiles, const schedule& plan) {
  constexpr std::int64_t tiles_between_looks = 8;
  const reducer_kind kind = work.reduction.value().kind;
  const bool decisive = kind == reducer_kind::max;
  const reduce_kernels reducer = kernels().reducer(kind, uint8);
  tile output;
  tiles.seek(output, 0, false);
  std::atomic<bool> is_decided = false;
  const auto search = [&](std::int64_t first, std::int64_t end) {
    interpreter machine(plan);
    std::uint8_t state = decisive ? 0 : 1;
    for (; first < end && !is_decided; first += tiles_between_looks) {
      for_each_tile(machine, tiles, &output, first, std::min(first + tiles_between_looks, end),
                    [&](const tile& at) {
                      reducer.absorb_run(&state, machine.compute(at, true).first, at.shape.size(), 0, 0);
                    });
      if ((state != 0) == decisive) is_decided = true;
    }
  };
  search(0, 1);
  if (!is_decided && tiles.count(true) > 1)
    share_out(work, tiles.count(true) - 1,
              [&](std::int64_t first, std::int64_t end) { search(first + 1, end + 1); });
  *work.accessors[0].address = static_cast<std::byte>(is_decided == decisive);
}

/// Each tile of outputs takes its inputs in a fixed number of parts, which are then merged in order. That
/// number depends on the shape alone, so the bits do not depend on the threads.
class reduction_run {
 public:
  reduction_run(const job& work, const tiling& tiles, const schedule& plan)
      : work_(work), tiles_(tiles), plan_(plan) {}

  void run() const {
    const std::size_t tile_bytes = outputs_of(tiles_.full_shape()).size() * reducer_.state_bytes;
    const auto partials =
        parts_ > 1 ? std::make_unique_for_overwrite<std::byte[]>(parts_ * output_tiles_ * tile_bytes)
                   : nullptr;
    share_out(work_, parts_ * output_tiles_, [&](std::int64_t first, std::int64_t end) {
      interpreter machine(plan_);
      alignas(64) std::byte local[tile_capacity * kernel::max_state_bytes];
      for (std::int64_t task = first; task < end; ++task) {
        std::byte* states = parts_ > 1 ? &partials[task * tile_bytes] : local;
        const tile at = absorb_part(machine, task % output_tiles_, task / output_tiles_, states);
        if (parts_ == 1) finish(at, states);
      }
    });
    for (std::int64_t number = 0; parts_ > 1 && number < output_tiles_; ++number) {
      const tile at = first_tile(number);
      std::byte* states = &partials[number * tile_bytes];
      for (std::int64_t part = 1; part < parts_; ++part) {
        reducer_.merge(states, states + part * output_tiles_ * tile_bytes, outputs_of(at.shape).size());
      }
      finish(at, states);
    }
  }

 private:
  static constexpr std::int64_t wanted_tasks = 256;
  static constexpr std::int64_t min_tiles_per_part = 16;
  /// Past this many merges in a row, the compensation itself would start to drift.
  static constexpr std::int64_t max_tiles_per_part = 1 << 14;
  /// Shorter ones are multiplied sooner a whole tile at a time.
  static constexpr std::int64_t shortest_product_run = 128;

  std::int64_t choose_parts() const {
    // A part with many outputs is dear to merge, so it must be longer.
    const std::int64_t shortest = std::max(min_tiles_per_part, outputs_of(tiles_.full_shape()).size() / 8);
    const std::int64_t for_threads = std::min(wanted_tasks / output_tiles_, input_tiles_ / shortest);
    return std::max(for_threads, divide_up(input_tiles_, max_tiles_per_part));
  }

  tile_shape outputs_of(tile_shape shape) const {
    return {rows_reduced_ ? 1 : shape.rows, columns_reduced_ ? 1 : shape.columns};
  }

  tile first_tile(std::int64_t output_tile) const {
    tile at;
    tiles_.seek(at, output_tile, false);
    tiles_.seek(at, 0, true);
    return at;
  }

  tile absorb_part(interpreter& machine, std::int64_t output_tile, std::int64_t part,
                   std::byte* states) const {
    const tile at = first_tile(output_tile);
    reducer_.clear(states, outputs_of(at.shape).size());
    const std::int64_t length = divide_up(input_tiles_, parts_);
    for_each_tile(machine, tiles_, &at, part * length, std::min((part + 1) * length, input_tiles_),
                  [&](const tile& each) { absorb(each, machine, states); });
    return at;
  }

  /// The arrays of a dot product that runs along them both, or nulls.
  std::array<const accessor*, 2> find_factors() const {
    const instruction& last = work_.program[work_.results[0]];
    const tile_shape shape = tiles_.full_shape();
    const bool has_long_runs = columns_reduced_ && (rows_reduced_ || shape.columns >= shortest_product_run);
    if (reducer_.absorb_products == nullptr || last.op != opcode::multiply || !has_long_runs ||
        work_.mode.flush_to_zero)
      return {};
    std::array<const accessor*, 2> factors{};
    for (const int side : {0, 1}) {
      const instruction& source = work_.program[last.arguments[side]];
      if (source.op != opcode::load) return {};
      factors[side] = &work_.accessors[source.arguments[0]];
      const tile_strides strides = tiles_.strides_of(*factors[side]);
      if (strides.column != 1 || (rows_reduced_ && !is_flat(strides, shape))) return {};
    }
    return factors;
  }

  bool try_absorb_products(const tile& at, tile_shape shape, std::byte* states) const {
    if (factors_[0] == nullptr) return false;
    const auto run_of = [&](const accessor* factor, std::int64_t row) {
      return tiles_.address_of(*factor, at) + row * tiles_.strides_of(*factor).row * itemsize(type_);
    };
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      reducer_.absorb_products(states + row * reducer_.state_bytes, run_of(factors_[0], row),
                               run_of(factors_[1], row), shape.columns);
    }
    return true;
  }

  void absorb(const tile& at, interpreter& machine, std::byte* states) const {
    const bool indexed = is_indexed(step_.kind);
    const accessor& position = work_.accessors[step_.position_accessor];
    const std::int64_t first = indexed ? tiles_.offset_of(position, at) : 0;
    const tile_strides steps = indexed ? tiles_.strides_of(position) : tile_strides{};
    // Rows that need no telling apart are taken as one.
    const bool as_one_row = rows_reduced_ == columns_reduced_ && !(indexed && rows_reduced_);
    const tile_shape shape = as_one_row ? tile_shape{1, at.shape.size()} : at.shape;
    if (try_absorb_products(at, shape, states)) return machine.fetch_expected();
    const tile_rows values = machine.compute(at, as_one_row);
    const flush_scope flushing(work_.mode.flush_to_zero && real_type(type_) == float32);
    if (!columns_reduced_) return reducer_.absorb_columns(states, values, shape, first, steps.row);
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      reducer_.absorb_run(states + (rows_reduced_ ? 0 : row * reducer_.state_bytes),
                          values.first + row * values.pitch * itemsize(type_), shape.columns,
                          first + row * steps.row, steps.column);
    }
  }

  void finish(const tile& at, const std::byte* states) const {
    const accessor& output = work_.accessors[0];
    const tile_shape shape = outputs_of(at.shape);
    alignas(64) std::byte results[tile_capacity * itemsize(complex128)];
    reducer_.finish(results, states, shape.size(), step_.divisor);
    kernels().copy(output.type)(tiles_.address_of(output, at), tiles_.strides_of(output), results,
                                {shape.columns, 1}, shape);
  }

  const job& work_;
  const tiling& tiles_;
  const schedule& plan_;
  const reduction_step step_ = work_.reduction.value();
  const dtype type_ = work_.program[work_.results[0]].type;
  const reduce_kernels reducer_ = kernels().reducer(step_.kind, type_);
  const bool rows_reduced_ = work_.is_reduced(tiles_.row_axis());
  const bool columns_reduced_ = work_.is_reduced(tiles_.column_axis());
  const std::array<const accessor*, 2> factors_ = find_factors();
  const std::int64_t output_tiles_ = tiles_.count(false);
  const std::int64_t input_tiles_ = tiles_.count(true);
  const std::int64_t parts_ = choose_parts();
};

}  // namespace

void run_reduction(const job& work, const tiling& tiles, const schedule& plan) {
  if (is_search(work)) return run_search(work, tiles, plan);
  reduction_run(work, tiles, plan).run();
}

}  // namespace ingot::detail::host
