#pragma once

#include "blas/kernel/terms.cuh"

// A long batch of small products whose sizes are known to the compiler. Such work is bound by memory, so a
// block reads some whole items in the order in which they lie, multiplies them in shared memory, and writes
// the results in order too.
namespace ingot::kernel::blas {

/// Where an operand's elements lie. A line is a row of a or c, or a column of b, and has Length elements.
/// `Along` says that neighbours in memory belong to one line, and Run how many of them move together.
/// `Dense` says that the device's memory has no gap within items or between them. The pitches are for shared
/// memory; ItemPitch is 0 if all items are the same.
template <int Lines, int Length, bool Along, int Run, bool Dense, int Pitch, int ItemPitch>
struct small_form {
  static constexpr int lines = Lines;
  static constexpr int length = Length;
  static constexpr bool along = Along;
  static constexpr int run_length = Run;
  static constexpr int minor_length = Along ? Length : Lines;
  static constexpr int runs_per_item = Lines * Length / Run;

  static constexpr int distinct(int items) { return ItemPitch == 0 ? 1 : items; }
  static constexpr int shared_size(int items) {
    return ItemPitch == 0 ? (Along ? Lines : Length) * Pitch : items * ItemPitch;
  }

  struct place {
    int item;
    int line;
    int step;
  };

  /// Runs are counted in the order of the device's memory.
  static INGOT_FN place place_of(u32 number) {
    const u32 within = number % runs_per_item * Run;
    const int major = within / minor_length;
    const int minor = within % minor_length;
    return {static_cast<int>(number / runs_per_item), Along ? major : minor, Along ? minor : major};
  }

  static INGOT_FN int in_shared(place at) {
    return at.item * ItemPitch + (Along ? at.line * Pitch + at.step : at.step * Pitch + at.line);
  }

  static INGOT_FN int in_shared(u32 number) {
    if constexpr (Pitch == minor_length && ItemPitch == Lines * Length) return number * Run;
    return in_shared(place_of(number));
  }

  static INGOT_FN i64 on_device(u32 number, i64 item_stride, i64 line_stride, i64 step_stride) {
    if constexpr (Dense) return number * Run;
    const place at = place_of(number);
    return at.item * item_stride + at.line * line_stride + at.step * step_stride;
  }
};

/// A thread's share of an operand on its way to shared memory. All its loads are in flight at once.
template <class In, class Form, int Items, int Threads>
class small_reader {
 public:
  INGOT_FN small_reader(const In* first, int items, i64 item_stride, i64 line_stride, i64 step_stride)
      : runs_(Form::distinct(items) * Form::runs_per_item) {
    INGOT_UNROLL
    for (int i = 0; i < count; ++i) {
      const u32 number = threadIdx.x + i * Threads;
      if (number < runs_)
        held_[i] = piece::load(first + Form::on_device(number, item_stride, line_stride, step_stride));
    }
  }

  INGOT_FN void deposit(In* to, bool conjugated) {
    INGOT_UNROLL
    for (int i = 0; i < count; ++i) {
      const u32 number = threadIdx.x + i * Threads;
      if (number >= runs_) continue;
      INGOT_UNROLL
      for (In& each : held_[i].at) each = conjugate_if(conjugated, each);
      held_[i].store(to + Form::in_shared(number));
    }
  }

 private:
  using piece = run<In, Form::run_length>;
  static constexpr int count = (Form::distinct(Items) * Form::runs_per_item + Threads - 1) / Threads;

  u32 runs_;
  piece held_[count];
};

/// The Own lines of an operand that one of the threads of an item multiplies.
template <class In, class Form, int Own>
struct small_share {
  static constexpr int threads = (Form::lines + Own - 1) / Own;
  static constexpr int widest_run = least(Form::run_length, 4);
  /// One load takes so many lines, by so many steps.
  static constexpr int line_run = Form::along ? 1 : least(widest_run, Own & -Own);
  static constexpr int step_run = Form::along ? widest_run : 1;

  /// It may lie past the last.
  static INGOT_FN int line(int thread, int i) {
    return (i / line_run * threads + thread) * line_run + i % line_run;
  }

  template <int Steps>
  static INGOT_FN void read(const In* from, int item, int thread, int step, term_of<In> (&to)[Steps][Own]) {
    INGOT_UNROLL
    for (int i = 0; i < Own; i += line_run) {
      const bool may_pass_end = (i + line_run) * threads > Form::lines;
      const int first = may_pass_end ? least(line(thread, i), Form::lines - line_run) : line(thread, i);
      INGOT_UNROLL
      for (int s = 0; s < Steps; s += step_run) {
        const auto loaded =
            run<In, line_run * step_run>::load(from + Form::in_shared({item, first, step + s}));
        INGOT_UNROLL
        for (int j = 0; j < line_run * step_run; ++j)
          to[s + j % step_run][i + j % line_run] = convert<term_of<In>>(loaded.at[j]);
      }
    }
  }
};

/// A block takes Items items along the inner batch axis, and a thread OwnRows x OwnColumns sums at a time.
template <class In, class Out, bool Linear, class A, class B, class C, int OwnRows, int OwnColumns, int Items,
          int Threads>
struct small_products {
  static constexpr int threads = Threads;

  product work;

  INGOT_FN void operator()() const {
    __shared__ storage shared;
    const u32 outer = blockIdx.x % static_cast<u32>(work.batch[0]);
    const u32 first = blockIdx.x / static_cast<u32>(work.batch[0]) * Items;
    const int items = least(Items, static_cast<int>(work.batch[1] - first));
    small_reader<In, A, Items, Threads> a(work.a.item<const In>(outer, first), items, work.a.batch_strides[1],
                                          work.a.row_stride, work.a.column_stride);
    small_reader<In, B, Items, Threads> b(work.b.item<const In>(outer, first), items, work.b.batch_strides[1],
                                          work.b.column_stride, work.b.row_stride);
    a.deposit(shared.a, work.a.conjugated);
    b.deposit(shared.b, work.b.conjugated);
    __syncthreads();
#pragma unroll 1
    for (u32 share = threadIdx.x; share < items * shares_per_item; share += Threads) multiply(shared, share);
    __syncthreads();
    const u32 runs = items * C::runs_per_item;
    if (Linear && changes_nothing<sum_of<Out>>(work.finish)) {
#pragma unroll 4
      for (u32 number = threadIdx.x; number < runs; number += Threads)
        finish<true>(shared, outer, first, number);
    } else {
#pragma unroll 1
      for (u32 number = threadIdx.x; number < runs; number += Threads)
        finish<false>(shared, outer, first, number);
    }
  }

 private:
  using term = term_of<In>;
  using rows = small_share<In, A, OwnRows>;
  using columns = small_share<In, B, OwnColumns>;
  static constexpr int shares_per_item = rows::threads * columns::threads;

  struct storage {
    alignas(16) In a[A::shared_size(Items)];
    alignas(16) In b[B::shared_size(Items)];
    alignas(16) term c[C::shared_size(Items)];
  };

  static INGOT_FN void multiply(storage& shared, u32 share) {
    constexpr int steps = rows::step_run > columns::step_run ? rows::step_run : columns::step_run;
    const int item = share / shares_per_item;
    const int y = share % shares_per_item / columns::threads;
    const int x = share % columns::threads;
    term sums[OwnRows][OwnColumns] = {};
#pragma unroll(8 / steps)
    for (int step = 0; step < A::length; step += steps) {
      term left[steps][OwnRows];
      term right[steps][OwnColumns];
      rows::read(shared.a, item, y, step, left);
      columns::read(shared.b, item, x, step, right);
      INGOT_UNROLL
      for (int s = 0; s < steps; ++s) add_outer_product(sums, left[s], right[s]);
    }
    constexpr int together = least(columns::line_run, C::run_length);
    INGOT_UNROLL
    for (int i = 0; i < OwnRows; ++i) {
      INGOT_UNROLL
      for (int j = 0; j < OwnColumns; j += together) {
        const typename C::place at{item, rows::line(y, i), columns::line(x, j)};
        if (at.line < C::lines && at.step < C::length)
          run<term, together>::gather(&sums[i][j]).store(shared.c + C::in_shared(at));
      }
    }
  }

  template <class Sum>
  static INGOT_FN bool changes_nothing(const epilogue& linear) {
    return op::equal(linear.alpha.get<Sum>(), convert<Sum>(1)) && !convert<bool>(linear.beta.get<Sum>());
  }

  template <bool Bare>
  INGOT_FN void finish(const storage& shared, u32 outer, u32 first, u32 number) const {
    constexpr int length = C::run_length;
    const auto sums = run<term, length>::load(shared.c + C::in_shared(number));
    sum_of<Out> values[length];
    INGOT_UNROLL
    for (int i = 0; i < length; ++i) values[i] = convert<sum_of<Out>>(sums.at[i]);
    if constexpr (!Bare) {
      const typename C::place at = C::place_of(number);
      apply_epilogue<Out, Linear>(work, outer, first + at.item, values, [&](int i) {
        return position{at.line, at.step + i};
      });
    }
    run<Out, length> results;
    INGOT_UNROLL
    for (int i = 0; i < length; ++i) results.at[i] = convert<Out>(values[i]);
    results.store(work.c.item<Out>(outer, first) +
                  C::on_device(number, work.c.batch_strides[1], work.c.row_stride, work.c.column_stride));
  }
};

}  // namespace ingot::kernel::blas
