#pragma once

#include "blas/kernel/terms.cuh"
#include "blas/kernel/tiled_arguments.hpp"

// A product of any sizes and strides on the plain cores. A block sums a tile of c in registers. While it
// multiplies one panel of a and of b from shared memory, the next are on their way from the device's.
namespace ingot::kernel::blas {

/// Depth steps of the inner axis, for Lines rows of a or columns of b.
template <class Term, int Lines, int Depth>
struct alignas(16) panel {
  Term at[Depth][Lines + 16 / sizeof(Term)];
};

/// One addition. Left to itself, the compiler finds each address of a series by a 64-bit multiplication.
template <class T>
INGOT_FN void advance(T*& pointer, i64 step) {
  pointer += step;
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
}

/// One thread's part in moving an operand's panels. It takes single elements, so that one kernel serves
/// every layout and alignment: they only decide which thread takes which.
template <class In, int Lines, int Depth, int Threads>
class panel_reader {
 public:
  INGOT_FN panel_reader(const In* first, i64 line_stride, i64 depth_stride, i64 lines, bool conjugated)
      : line_step_(spacing * line_stride), panel_step_(Depth * depth_stride), conjugated_(conjugated) {
    const int thread = threadIdx.x;
    if (depth_stride != 0 && op::abs(depth_stride) < op::abs(line_stride)) {
      line_ = thread / Depth;
      step_ = thread % Depth;
    } else {
      // A warp's steps lie half a panel apart, and so in different banks.
      line_ = thread % spacing;
      step_ = thread / spacing % 2 * (Depth / 2) + thread / spacing / 2;
    }
    next_ = first + line_ * line_stride + step_ * depth_stride;
    lines_left_ = static_cast<int>(lines) - line_;
  }

  /// Starts to load the next panel. Past the operand's edges it holds zeros.
  INGOT_FN void fetch(int steps_left) {
    const int reach = step_ < steps_left ? lines_left_ : 0;
    const In* from = next_;
    if (reach > (count - 1) * spacing) {
      INGOT_UNROLL
      for (int i = 0; i < count; ++i, advance(from, line_step_)) held_[i] = run<In, 1>::load(from);
    } else {
      INGOT_UNROLL
      for (int i = 0; i < count; ++i, advance(from, line_step_))
        held_[i] = i * spacing < reach ? run<In, 1>::load(from) : run<In, 1>{};
    }
    next_ += panel_step_;
  }

  INGOT_FN void deposit(panel<term_of<In>, Lines, Depth>& to) const {
    INGOT_UNROLL
    for (int i = 0; i < count; ++i)
      to.at[step_][line_ + i * spacing] = conjugate_if(conjugated_, convert<term_of<In>>(held_[i].at[0]));
  }

 private:
  static constexpr int spacing = Threads / Depth;
  static constexpr int count = Lines / spacing;

  const In* next_;
  i64 line_step_;
  i64 panel_step_;
  int line_;
  int step_;
  int lines_left_;
  bool conjugated_;
  run<In, 1> held_[count];
};

template <class In, class Out, bool Linear, int Rows, int Columns, int Depth, int Threads>
class tile {
 public:
  static constexpr int threads = Threads;

  template <class Index>
  static INGOT_FN void multiply(const product& work, Index number) {
    __shared__ storage shared;
    const u32 tiles_across = (static_cast<u32>(work.n) + Columns - 1) / Columns;
    const u32 tiles_down = (static_cast<u32>(work.m) + Rows - 1) / Rows;
    const Index strip = number / tiles_across;
    const Index item = strip / tiles_down;
    const Index outer = item / static_cast<u32>(work.batch[1]);
    const corner at{static_cast<u32>(outer), static_cast<u32>(item - outer * work.batch[1]),
                    static_cast<u32>(strip - item * tiles_down) * Rows,
                    static_cast<u32>(number - strip * tiles_across) * Columns};
    term sums[own_rows][own_columns] = {};
    accumulate(work, at, shared, sums);
    store(work, at, shared, sums);
  }

 private:
  using term = term_of<In>;

  // Threads form a grid over the tile. Each owns runs of neighbouring rows, and of columns.
  static constexpr int across = 16;
  static constexpr int down = Threads / across;
  static constexpr int own_rows = Rows / down;
  static constexpr int own_columns = Columns / across;
  static constexpr int row_run = least(own_rows, 16 / sizeof(term));
  static constexpr int column_run = least(own_columns, 16 / sizeof(term));
  /// The rows that hold one run of each thread.
  static constexpr int slab_rows = down * row_run;

  // A warp is 4 x 8 of the grid, in the order in which shared memory serves wide loads fastest.
  static INGOT_FN int grid_x() { return threadIdx.x / 32 % 2 * 8 + threadIdx.x / 2 % 8; }
  static INGOT_FN int grid_y() { return threadIdx.x / 64 * 4 + threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2; }

  struct corner {
    u32 outer;
    u32 inner;
    u32 row;
    u32 column;
  };

  union storage {
    struct {
      panel<term, Rows, Depth> a;
      panel<term, Columns, Depth> b;
    } stages[2];
    panel<term, Columns, slab_rows> slab;
  };

  template <int Run, int Spacing, int N>
  static INGOT_FN void read_runs(const term* from, term (&to)[N]) {
    INGOT_UNROLL
    for (int i = 0; i < N; i += Run) {
      const auto loaded = run<term, Run>::load(from + i * Spacing);
      INGOT_UNROLL
      for (int j = 0; j < Run; ++j) to[i + j] = loaded.at[j];
    }
  }

  static INGOT_FN void accumulate(const product& work, corner at, storage& shared,
                                  term (&sums)[own_rows][own_columns]) {
    panel_reader<In, Rows, Depth, Threads> a(
        work.a.item<const In>(at.outer, at.inner) + at.row * work.a.row_stride, work.a.row_stride,
        work.a.column_stride, work.m - at.row, work.a.conjugated);
    panel_reader<In, Columns, Depth, Threads> b(
        work.b.item<const In>(at.outer, at.inner) + at.column * work.b.column_stride, work.b.column_stride,
        work.b.row_stride, work.n - at.column, work.b.conjugated);
    int steps_left = static_cast<int>(work.k);
    a.fetch(steps_left);
    b.fetch(steps_left);
#pragma unroll 1
    for (int side = 0; steps_left > 0; side ^= 1) {
      auto& stage = shared.stages[side];
      a.deposit(stage.a);
      b.deposit(stage.b);
      __syncthreads();
      steps_left -= Depth;
      a.fetch(steps_left);
      b.fetch(steps_left);
      INGOT_UNROLL
      for (int step = 0; step < Depth; ++step) {
        term left[own_rows];
        term right[own_columns];
        read_runs<row_run, down>(&stage.a.at[step][grid_y() * row_run], left);
        read_runs<column_run, across>(&stage.b.at[step][grid_x() * column_run], right);
        add_outer_product(sums, left, right);
      }
    }
  }

  /// Sums pass through shared memory, so that the epilogue is a short loop and a warp writes one row.
  static INGOT_FN void store(const product& work, corner at, storage& shared,
                             const term (&sums)[own_rows][own_columns]) {
#pragma unroll 1
    for (int slab = 0; slab < own_rows / row_run; ++slab, at.row += slab_rows) {
      __syncthreads();
      INGOT_UNROLL
      for (int i = 0; i < own_rows; ++i) {
        if (i / row_run != slab) continue;
        term* row = &shared.slab.at[grid_y() * row_run + i % row_run][grid_x() * column_run];
        INGOT_UNROLL
        for (int j = 0; j < own_columns; j += column_run)
          run<term, column_run>::gather(&sums[i][j]).store(row + j * across);
      }
      __syncthreads();
      finish_slab(work, at, shared);
    }
  }

  static INGOT_FN void finish_slab(const product& work, corner at, const storage& shared) {
    constexpr int height = slab_rows * Columns / Threads;
    constexpr int group = least(height, 32 / sizeof(term));
    const int x = threadIdx.x % Columns;
    const u32 column = at.column + x;
    if (column >= work.n) return;
    int y = threadIdx.x / Columns * height;
    Out* to = work.c.item<Out>(at.outer, at.inner) + (at.row + y) * work.c.row_stride +
              column * work.c.column_stride;
    const int rows = static_cast<int>(work.m - at.row);
#pragma unroll 1
    for (const int end = least(y + height, rows); y < end; y += group) {
      sum_of<Out> values[group];
      INGOT_UNROLL
      for (int i = 0; i < group; ++i) values[i] = convert<sum_of<Out>>(shared.slab.at[y + i][x]);
      apply_epilogue<Out, Linear>(work, at.outer, at.inner, values, [&](int i) {
        return position{at.row + y + i, column};
      });
      INGOT_UNROLL
      for (int i = 0; i < group; ++i, advance(to, work.c.row_stride)) {
        if (y + i < rows) run<Out, 1>{{convert<Out>(values[i])}}.store(to);
      }
    }
  }
};

/// A block for each tile.
template <class Tile>
struct all_tiles : tiled_arguments {
  static constexpr int threads = Tile::threads;

  INGOT_FN void operator()() const { Tile::multiply(work, blockIdx.x); }
};

/// A few blocks take turns at the tiles. Each first looks at all its marks at once.
template <class Tile>
struct marked_tiles : tiled_arguments {
  static constexpr int threads = Tile::threads;

  INGOT_FN void operator()() const {
    const i64 blocks = gridDim.x;
    int any = marks == nullptr;
    if (marks != nullptr) {
      for (i64 i = blockIdx.x + threadIdx.x * blocks; i < tiles; i += threads * blocks) any |= marks[i];
    }
    if (__syncthreads_or(any) == 0) return;
    for (i64 i = blockIdx.x; i < tiles; i += blocks) {
      if (marks != nullptr && marks[i] == 0) continue;
      Tile::multiply(work, static_cast<u64>(i));
      __syncthreads();
    }
  }
};

/// A block for each entry of a table.
template <class Tile>
struct listed_tiles : listed_arguments {
  static constexpr int threads = Tile::threads;

  INGOT_FN void operator()() const {
    constexpr int words = sizeof(product) / sizeof(u64);
    static_assert(words <= threads);
    __shared__ product work;
    const listed_tile own = tiles[blockIdx.x];
    if (threadIdx.x < words) {
      const int offset = threadIdx.x * sizeof(u64);
      run<u8, 8>::load(reinterpret_cast<const u8*>(products + own.product) + offset)
          .store(reinterpret_cast<u8*>(&work) + offset);
    }
    __syncthreads();
    Tile::multiply(work, own.tile);
  }
};

}  // namespace ingot::kernel::blas
