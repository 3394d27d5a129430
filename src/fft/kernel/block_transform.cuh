#pragma once

#include "fft/kernel/butterfly.hpp"
#include "fft/kernel/schedule.hpp"
#include "parallel/kernel/atomic.hpp"

// Whole transforms and filters in one pass over memory. An inverse is a forward transform between two
// conjugations.
namespace ingot::kernel::fourier {

template <class T, int ThreadsPerLine, int Lines, bool Across, int... Radices>
struct stages {
  using real = T;
  using value = complex<T>;

  static constexpr schedule plan(bool back = false) {
    const schedule there{128 / sizeof(value), ThreadsPerLine, Lines, Across,
                         sizeof...(Radices),  {Radices...}};
    return back ? there.reversed() : there;
  }

  static constexpr int length = plan().length();
  static constexpr int last = plan().stages - 1;
  static constexpr int lines = Lines;
  static constexpr int threads = ThreadsPerLine * Lines;

  const value* twiddles;
  const u32 slot = Lines == 1 ? 0 : Across ? threadIdx.x % Lines : threadIdx.x / ThreadsPerLine;
  const u32 member = Lines == 1 ? threadIdx.x : Across ? threadIdx.x / Lines : threadIdx.x % ThreadsPerLine;
  value held[plan().values_per_thread()];

  /// Calls visit(j, values) for each butterfly of a stage that is this thread's.
  template <bool Back, int Stage, class Visit>
  INGOT_FN void each_butterfly(Visit visit) {
    constexpr int radix = plan(Back).radices[Stage];
    constexpr int count = plan(Back).butterflies(Stage);
    constexpr int rounds = plan(Back).rounds(Stage);
    INGOT_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const u32 j = member + round * ThreadsPerLine;
      if ((round + 1) * ThreadsPerLine <= count || j < count) visit(j, held + round * radix);
    }
  }

  /// Calls visit(i, value) for what this thread holds before the first stage, or after the last.
  template <bool Back, int Stage, class Visit>
  INGOT_FN void each_value(Visit visit) {
    each_butterfly<Back, Stage>([&](u32 j, value* x) {
      constexpr int radix = plan(Back).radices[Stage];
      INGOT_UNROLL
      for (int r = 0; r < radix; ++r) visit(static_cast<int>(j) + r * (length / radix), x[r]);
    });
  }

  template <bool Back, int Stage = 0>
  INGOT_FN void run() {
    each_butterfly<Back, Stage>([&](u32 j, value* x) {
      if constexpr (Stage > 0) twist<Back, Stage>(j, x);
      butterfly<plan(Back).radices[Stage]>(x);
    });
    if constexpr (Stage < last) {
      if constexpr (Back || Stage > 0) wait();
      exchange<Back, Stage>();
      run<Back, Stage + 1>();
    }
  }

 private:
  static INGOT_FN void wait() {
    if constexpr (!Across && 32 % ThreadsPerLine == 0) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }

  /// Each twiddle is one from the table, or the product of two: loads cost more here than arithmetic does.
  template <bool Back, int Stage>
  INGOT_FN void twist(u32 j, value* x) const {
    constexpr int radix = plan(Back).radices[Stage];
    constexpr int done = plan(Back).done_before(Stage);
    constexpr int fine = 4;
    const value* powers = twiddles + (Back ? length : 0) + j % done;
    value twiddle[radix];
    INGOT_UNROLL
    for (int r = 1; r < radix; ++r) {
      twiddle[r] = r < fine || r % fine == 0 ? value_at(powers + r * done)
                                             : times(twiddle[r % fine], twiddle[r - r % fine]);
      x[r] = times(x[r], twiddle[r]);
    }
  }

  template <bool Back, int Stage>
  INGOT_FN void exchange() {
    extern __shared__ uint4 shared_words[];
    constexpr int pitch = plan().pitch();
    constexpr int step = Across ? Lines : 1;
    constexpr int done = plan(Back).done_before(Stage);
    constexpr int group = plan(Back).done_before(Stage + 1);
    constexpr int gap = plan(Back).gap(Stage);
    value* const line = reinterpret_cast<value*>(shared_words) + slot * (Across ? 1 : pitch);
    each_butterfly<Back, Stage>([&](u32 j, value* x) {
      value* const to = line + (j / done * (group + gap) + j % done) * step;
      INGOT_UNROLL
      for (int r = 0; r < group / done; ++r) set_value_at(to + r * done * step, x[r]);
    });
    wait();
    each_butterfly<Back, Stage + 1>([&](u32 j, value* x) {
      constexpr int radix = plan(Back).radices[Stage + 1];
      const value* const from = line + (j + j / group * gap) * step;
      INGOT_UNROLL
      for (int r = 0; r < radix; ++r)
        x[r] = value_at(from + r * (length / radix / group) * (group + gap) * step);
    });
  }
};

template <task What, class Stages, class In, class Out, bool Packed, int Rank>
struct block_transform : block_arguments {
  using T = typename Stages::real;
  using value = complex<T>;
  static constexpr int threads = Stages::threads;
  static constexpr int n = Stages::length;

  INGOT_FN void operator()() const {
    Stages line{static_cast<const value*>(twiddles)};
    const i64 index = i64{blockIdx.x} * Stages::lines + line.slot;
    // Threads past the last line repeat it, to keep their place at the barriers.
    const place where = work.locate<Rank>(lesser(index, work.count - 1));
    const In in(work.in, where);
    line.template each_value<false, 0>([&](int i, value& x) { x = input(in, i); });
    line.template run<false>();
    if constexpr (is_filter(What)) {
      const value* const gain = work.gain.line<value, Rank>(where);
      line.template each_value<false, Stages::last>([&](int k, value& x) { x = filtered(gain, k, x); });
      line.template run<true>();
    }
    if (index >= work.count) return;
    const Out out(work.out, where);
    const auto scale = static_cast<T>(work.scale);
    if constexpr (Out::how == form::peak) {
      // As unsigned integers, squares keep their order, and a NaN is above them all.
      using word = choose<sizeof(T) == 4, u32, u64>;
      word peak = 0;
      line.template each_value<false, Stages::last>([&](int, const value& x) {
        const value bin = times(x, scale);
        peak = greater(peak, bit_cast<word>(bin.re * bin.re + bin.im * bin.im));
      });
      atomic_max(reinterpret_cast<word*>(out.first()), peak);
    } else {
      line.template each_value<is_filter(What), Stages::last>(
          [&](int i, const value& x) { output(out, i, times(x, scale)); });
    }
  }

 private:
  static INGOT_FN value input(const In& in, int i) {
    if constexpr (takes_reals(What)) {
      return {in.weighted(i, in.read(i)), 0};
    } else if constexpr (What == task::real_inverse) {
      const int k = lesser(i, n - i);
      const value x = in.weighted(k, in.read(k));
      return {x.re, k == 0 || 2 * k == n ? T{0} : k == i ? -x.im : x.im};
    } else {
      const value x = in.weighted(i, in.read(i));
      return What == task::inverse ? conjugate(x) : x;
    }
  }

  INGOT_FN value filtered(const value* gain, int k, value x) const {
    const int stored = What == task::real_filter ? lesser(k, n - k) : k;
    value h = value_at(gain + stored * (Packed ? 1 : work.gain.step));
    if (What == task::real_filter) h.im = k == 0 || 2 * k == n ? T{0} : k == stored ? h.im : -h.im;
    return conjugate(times(x, h));
  }

  static INGOT_FN void output(const Out& out, int i, value x) {
    if constexpr (gives_reals(What)) {
      out.write(i, out.weighted(i, x.re));
    } else if constexpr (What == task::real_forward) {
      if (i == 0 || 2 * i == n) x.im = 0;
      if (2 * i <= n) out.write(i, out.weighted(i, x));
    } else {
      out.write(i, out.weighted(i, What == task::forward ? x : conjugate(x)));
    }
  }
};

}  // namespace ingot::kernel::fourier
