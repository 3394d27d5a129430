#pragma once

#include <cstddef>
#include <memory>

#include "fusion/cpu/prefetcher.hpp"
#include "fusion/cpu/tiling.hpp"

namespace ingot::detail::host {

/// A job's program with a kernel and a register for each instruction. Threads share one.
class schedule {
 public:
  schedule(const job& work, const tiling& tiles);

 private:
  friend class interpreter;

  /// Each takes a register out of circulation.
  static constexpr int max_kept = 4;

  struct step {
    elementwise_kernel kernel;
    /// Where its register starts in the scratch memory.
    std::uint32_t offset;
    /// If false, it has one value over a tile, held uniform_count_ times.
    bool varying;
    bool flushes;
    /// From 1, among the loads of one row for all rows of a tile, whose registers may serve the next tile
    /// too.
    std::uint8_t kept;
    std::uint8_t varying_operands;
    /// The last instruction that reads it; past the end for a result.
    std::uint16_t last_use;
  };

  void classify();
  void assign_registers();

  const job& work_;
  const tiling& tiles_;
  std::int64_t uniform_count_;
  /// The instructions that run over whole tiles.
  int varying_steps_ = 0;
  static_vector<step, max_instructions> steps_;
  /// The registers, after one tile of room for the interpreter itself.
  std::size_t scratch_bytes_ = 0;
};

/// Runs the program on one tile at a time. Each thread has its own.
class interpreter {
 public:
  explicit interpreter(const schedule& plan);

  /// Says which tile will follow the one about to be computed.
  void expect(const tile& next);
  /// Fetches that tile now, where this one is read in place and never computed.
  void fetch_expected();
  /// Computes the tile and writes it to the outputs.
  void store(const tile& at);
  /// Computes the tile's one result. If `is_one_run`, its rows must have no gaps between them.
  tile_rows compute(const tile& at, bool is_one_run);

 private:
  /// `last_target`, if given, takes the last instruction's values in place of its register.
  void execute(const tile& at, std::byte* last_target);
  const std::byte* load(const accessor& input, const tile& at, bool varying, std::byte* target) const;
  const std::byte* load_kept(int number, const accessor& input, const tile& at, std::byte* target);
  void call(const instruction& code, unsigned varying, std::int64_t count, std::byte* target) const;
  void count_off(const accessor& index, const tile& at, tile_shape shape, std::byte* target) const;
  void draw(const instruction& code, const tile& at, tile_shape shape, std::byte* target) const;

  static constexpr std::size_t local_bytes = 48 << 10;

  const schedule& plan_;
  const job& work_;
  const tiling& tiles_;
  const kernel_set& kernels_ = kernels();
  prefetcher ahead_;
  std::unique_ptr<std::byte[]> spill_;
  std::byte* scratch_;
  const std::byte* values_[max_instructions];
  /// What the register of each kept load holds.
  struct {
    const std::byte* first;
    tile_shape shape;
  } held_[schedule::max_kept] = {};
  alignas(64) std::byte local_[local_bytes];
};

}  // namespace ingot::detail::host
