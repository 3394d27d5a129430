#include <algorithm>
#include <bit>

#include "core/dispatch.hpp"
#include "fft/cache.hpp"
#include "fft/engines.hpp"
#include "fusion/cpu/kernels.hpp"
#include "fusion/transfer.hpp"

namespace ingot::detail::fourier {
namespace {

using kernel::fourier::port;

constexpr std::int64_t cache_line = 64;

constexpr std::int64_t fftw_alignment = 16;

/// Whether FFTW can work on a side's own memory.
bool is_direct(const line_job& work, const side& end, const port& bound, std::int64_t count) {
  const auto is_aligned = [&](std::int64_t stride) {
    return stride * itemsize(end.values.dtype()) % fftw_alignment == 0;
  };
  return is_whole(work, end, count) && bound.values.step == 1 &&
         reinterpret_cast<std::uintptr_t>(bound.values.first) % fftw_alignment == 0 &&
         std::ranges::all_of(bound.values.strides, is_aligned);
}

std::byte* address(const port& end, const line_group& group, dtype type) {
  return static_cast<std::byte*>(end.values.first) + end.values.offset(group.start) * itemsize(type);
}

/// Short lines that lie side by side stay so in the buffers. FFTW then has one in each lane of a vector, and
/// the copies are of whole rows.
bool suits_lines_abreast(const line_job& work, const lines& arranged) {
  const auto is_abreast = [&](const side& end, const port& bound) {
    return is_whole(work, end, work.length) && runs_across(arranged, bound);
  };
  // Many rows that are far apart come sooner through the loops that transpose, which prefetch them.
  const std::int64_t row_bytes = std::abs(arranged.in.values.step) * itemsize(work.input_type());
  return (work.what == task::forward || work.what == task::inverse) &&
         work.length <= (row_bytes <= 4096 ? 128 : 64) && arranged.axes[0].value >= 8 &&
         is_abreast(work.in, arranged.in) && is_abreast(work.out, arranged.out);
}

class group_runner {
 public:
  group_runner(const line_job& work, const lines& arranged)
      : work_(work),
        lines_(arranged),
        value_bytes_(std::int64_t{2} * itemsize(work.precision())),
        reads_across_(runs_across(arranged, arranged.in)),
        writes_across_(runs_across(arranged, arranged.out)),
        is_abreast_(suits_lines_abreast(work, arranged)),
        reads_directly_(work.what != task::real_inverse &&
                        is_direct(work, work.in, arranged.in, work.inputs())),
        writes_directly_(
            is_direct(work, work.out, arranged.out, work.outputs()) &&
            !(reads_directly_ && !work.gain && arranged.in.values.first == arranged.out.values.first)),
        in_loops_(loops_for(work.precision(), work.in.how)),
        out_loops_(loops_for(work.precision(), work.out.how)),
        gain_loops_(loops_for(work.precision(), form::complex)) {
    const bool is_real = takes_reals(work.what) || gives_reals(work.what);
    const std::int64_t bytes = (is_real ? work.length / 2 + 1 : work.length) * value_bytes_;
    // An odd count of cache lines keeps the lines of a group in different sets of the cache.
    line_bytes_ = (divide_up(bytes, cache_line) | (bytes >= 1024 ? 1 : 0)) * cache_line;
    width_ = std::min(group_width(), arranged.axes[0].value);
    plans_[0] = plans_for(width_);
    if (const std::int64_t rest = arranged.axes[0].value % width_) plans_[1] = plans_for(rest);
  }

  void run() const {
    const std::int64_t row = lines_.axes[0].value;
    const std::int64_t groups_in_row = divide_up(row, width_);
    const std::int64_t groups = lines_.count / row * groups_in_row;
    const std::int64_t grain = divide_up(default_grain / 4, width_ * work_.length);
    const std::int64_t workers = groups > grain ? std::min<std::int64_t>(cpu_threads(), groups) : 1;
    const std::int64_t half = is_abreast_ ? work_.length * row_pitch() * value_bytes_ : width_ * line_bytes_;
    const array buffers = scratch({workers, 2 * half}, uint8, cpu);
    auto* const memory = static_cast<std::byte*>(host_bytes(buffers));
    // Each worker has its own buffers, and takes runs of groups until none are left.
    const std::int64_t share = std::max<std::int64_t>(groups / (8 * workers), 1);
    std::atomic<std::int64_t> taken = 0;
    for_ranges(workers, 1, [&](std::int64_t worker, std::int64_t /*end*/) {
      std::byte* const mine = memory + worker * 2 * half;
      for (std::int64_t first = 0; (first = taken.fetch_add(share)) < groups;) {
        for (std::int64_t index = first; index < std::min(first + share, groups); ++index) {
          const std::int64_t column = index % groups_in_row * width_;
          run_group(group_at(lines_, index / groups_in_row * row + column, std::min(width_, row - column)),
                    mine, mine + half);
        }
      }
    });
  }

 private:
  struct plan_pair {
    std::shared_ptr<const library_plan> there;
    /// A filter's inverse.
    std::shared_ptr<const library_plan> back;
  };

  /// Enough lines to spread the cost of a call, or to use whole cache lines of memory that they run across.
  std::int64_t group_width() const {
    const auto fitting = [&](std::int64_t bytes) {
      return static_cast<std::int64_t>(
          std::bit_floor<std::uint64_t>(std::max(bytes, line_bytes_) / line_bytes_));
    };
    if (!reads_across_ && !writes_across_) return fitting(12 << 10);
    const std::int64_t narrowest =
        std::min(itemsize(work_.in.values.dtype()), itemsize(work_.out.values.dtype()));
    const std::int64_t least = std::min(cache_line / narrowest, fitting(4 << 20));
    return std::clamp<std::int64_t>(fitting(280 << 10), least, line_group::widest);
  }

  /// Between the values of a line that is abreast of others: an odd count of cache lines.
  std::int64_t row_pitch() const {
    return (divide_up(width_ * value_bytes_, cache_line) | 1) * cache_line / value_bytes_;
  }

  plan_pair plans_for(std::int64_t count) const {
    const auto strides = [&](bool is_own, const port& end, dtype type) {
      return line_strides{1, is_own && count > 1 ? end.values.strides[0] : line_bytes_ / itemsize(type)};
    };
    const auto plan = [&](task what, line_strides from, line_strides to) {
      return library_plan_for({what, work_.precision(), work_.length, count, from, to}, cpu);
    };
    if (is_abreast_) return {plan(work_.what, {row_pitch(), 1}, {row_pitch(), 1}), nullptr};
    const line_strides in = strides(reads_directly_, lines_.in, work_.input_type());
    const line_strides out = strides(writes_directly_, lines_.out, work_.output_type());
    if (!work_.gain) return {plan(work_.what, in, out), nullptr};
    const bool is_real = work_.what == task::real_filter;
    const line_strides spectrum{1, line_bytes_ / value_bytes_};
    return {plan(is_real ? task::real_forward : task::forward, in, spectrum),
            plan(is_real ? task::real_inverse : task::inverse, spectrum, out)};
  }

  line_group in_buffer(line_group group, void* buffer, std::int64_t count, dtype type) const {
    group.end = count;
    group.buffer = buffer;
    group.distance = line_bytes_ / itemsize(type);
    return group;
  }

  /// Asks for a group's memory in order. FFTW leaps about, and would wait for each piece in turn.
  template <bool Writes>
  void fetch(const void* first, const port& end, const line_group& group, std::int64_t values,
             dtype type) const {
    for (std::int64_t line = 0; line < group.count && lines_.count > width_; ++line) {
      const std::byte* const start =
          static_cast<const std::byte*>(first) + line * end.values.strides[0] * itemsize(type);
      for (std::int64_t at = 0; at < values * itemsize(type); at += cache_line)
        __builtin_prefetch(start + at, Writes, 2);
    }
  }

  /// Zeroes the imaginary parts that a real signal's spectrum cannot have.
  void make_ends_real(void* buffer, std::int64_t count) const {
    for (std::int64_t line = 0; line < count; ++line) {
      std::byte* const imaginary = static_cast<std::byte*>(buffer) + line * line_bytes_ + value_bytes_ / 2;
      std::fill_n(imaginary, value_bytes_ / 2, std::byte{0});
      if (work_.length % 2 == 0)
        std::fill_n(imaginary + work_.length / 2 * value_bytes_, value_bytes_ / 2, std::byte{0});
    }
  }

  void run_abreast(const library_plan& plan, const line_group& group, void* first_buffer,
                   void* second_buffer) const {
    const dtype type = work_.input_type();
    const host::copy_kernel copy = host::kernels().copy(type);
    const auto strides_of = [](const port& end) {
      return host::tile_strides{end.values.step, end.values.strides[0]};
    };
    const host::tile_strides buffered{row_pitch(), 1};
    const host::tile_shape shape{work_.length, group.count};
    copy(first_buffer, buffered, address(lines_.in, group, type), strides_of(lines_.in), shape);
    plan.run(first_buffer, second_buffer, nullptr, stream_);
    const line_group rows{{}, false, shape.rows, 0, shape.columns, second_buffer, buffered.row};
    if (work_.scale != 1) out_loops_.weigh({}, nullptr, work_.scale, rows);
    copy(address(lines_.out, group, type), strides_of(lines_.out), second_buffer, buffered, shape);
  }

  void run_group(const line_group& group, void* first_buffer, void* second_buffer) const {
    const plan_pair& plans = plans_[group.count == width_ ? 0 : 1];
    if (is_abreast_) return run_abreast(*plans.there, group, first_buffer, second_buffer);
    const void* from = first_buffer;
    if (reads_directly_) {
      from = address(lines_.in, group, work_.input_type());
      fetch<false>(from, lines_.in, group, work_.inputs(), work_.input_type());
    } else {
      const line_group input = in_buffer(group, first_buffer, work_.inputs(), work_.input_type());
      in_loops_.read(lines_.in, input, reads_across_);
      weigh(in_loops_, lines_.in, 1, input);
      if (work_.what == task::real_inverse) make_ends_real(first_buffer, group.count);
    }
    line_group output =
        in_buffer(group, work_.gain ? first_buffer : second_buffer, work_.outputs(), work_.output_type());
    if (writes_directly_) {
      output.buffer = address(lines_.out, group, work_.output_type());
      output.distance = lines_.out.values.strides[0];
      fetch<true>(output.buffer, lines_.out, group, work_.outputs(), work_.output_type());
    }
    plans.there->run(from, work_.gain ? second_buffer : output.buffer, nullptr, stream_);
    if (work_.gain) {
      gain_loops_.weigh(lines_.gain, nullptr, work_.scale,
                        in_buffer(group, second_buffer, work_.bins(), complex_type(work_.precision())));
      if (work_.what == task::real_filter) make_ends_real(second_buffer, group.count);
      plans.back->run(second_buffer, output.buffer, nullptr, stream_);
    }
    weigh(out_loops_, lines_.out, work_.gain ? 1 : work_.scale, output);
    if (writes_directly_) return;
    output.first = lines_.out.first;
    output.end = std::min(output.end, lines_.out.end);
    out_loops_.write(lines_.out, output, writes_across_);
  }

  const line_job& work_;
  const lines& lines_;
  queue& stream_ = current_queue(cpu);
  std::int64_t value_bytes_;
  bool reads_across_;
  bool writes_across_;
  bool is_abreast_;
  bool reads_directly_;
  bool writes_directly_;
  line_loops in_loops_;
  line_loops out_loops_;
  line_loops gain_loops_;
  std::int64_t line_bytes_;
  std::int64_t width_;
  /// For whole groups, and for the lines left over.
  plan_pair plans_[2];
};

}  // namespace

line_loops loops_for(dtype precision, form how) {
  return INGOT_FOR_THIS_CPU(fourier, find_line_loops)(precision, how);
}

line_group group_at(const lines& arranged, std::int64_t line, std::int64_t count) {
  return {arranged.locate(line), arranged.segment_axis == 0, count, 0, 0, nullptr, 0};
}

void weigh(const line_loops& loops, const kernel::fourier::port& end, double scale, line_group group) {
  if (end.weights.first == nullptr && scale == 1) return;
  group.end = std::min(group.end, end.end);
  loops.weigh(end.weights, end.coarse.first != nullptr ? &end.coarse : nullptr, scale, group);
}

void run_in_cache(const line_job& work, lines& arranged) {
  step call(work.gain ? "spectral filter" : "fft", cpu);
  bind_output(work, arranged, call);
  bind_input(work, arranged, call);
  const group_runner runner(work, arranged);
  call.on_cpu([&] { runner.run(); });
}

}  // namespace ingot::detail::fourier
