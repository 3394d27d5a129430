#include <algorithm>
#include <cmath>

#include "fft/arguments.hpp"
#include "fft/cache.hpp"
#include "fft/engines.hpp"
#include "fft/lengths.hpp"
#include "ingot/eval.hpp"
#include "ingot/views.hpp"
#include "manipulation/parts.hpp"

// The choice of method. It depends on shapes and strides alone, so that results repeat.
namespace ingot::detail::fourier {
namespace {

bool has_simple_sides(const line_job& work) { return is_simple(work, work.in) && is_simple(work, work.out); }

/// Whether each line is one whole array of values in and one out, with nothing more to do.
bool is_plain(const line_job& work) {
  return !work.gain && has_simple_sides(work) && is_whole(work, work.in, work.inputs()) &&
         is_whole(work, work.out, work.outputs());
}

/// The forward transform into scratch, then the inverse with the gain as its weights.
double run_in_halves(const line_job& work) {
  const bool real = work.what == task::real_filter;
  side spectrum{
      scratch(work.batch_and({work.segments * work.bins()}), complex_type(work.precision()), work.where())};
  spectrum.hop = work.bins();
  run({real ? task::real_forward : task::forward, work.length, work.in, spectrum, work.segments});
  spectrum.weights = work.gain;
  return run_unscaled({real ? task::real_inverse : task::inverse, work.length, spectrum, work.out,
                       work.segments, std::nullopt, work.scale});
}

/// On contiguous copies, which join all the axes of the batch, and lay each line along memory.
void run_packed(line_job work) {
  array target = work.out.values;
  const auto packed = [&](const array& x, const dims& last) {
    return scratch(work.batch_and(last), x.dtype(), x.device()).assign(x);
  };
  work.in.values = packed(work.in.values, {work.in.values.shape(-1)});
  if (work.gain)
    work.gain = packed(*work.gain, {work.gain->ndim() > 1 ? work.gain->shape(-2) : 1, work.bins()});
  const bool in_place =
      is_plain(work) && work.in.values.shape() == target.shape() && work.in.values.dtype() == target.dtype();
  work.out.values = in_place ? work.in.values : scratch(target.shape(), target.dtype(), target.device());
  const double scale = run_unscaled(work);
  fuse([&] { target.assign(finished(work.out.values, scale, false)); });
}

/// Cuts the batch's longest axis, so that methods with scratch for every line need only `lines` of it.
void run_in_pieces(const line_job& work, std::int64_t count, std::int64_t lines) {
  const dims batch = work.batch_and({});
  const auto* const longest = std::ranges::max_element(batch);
  const auto from_end = static_cast<int>(batch.end() - longest);
  const std::int64_t step = std::max<std::int64_t>(lines * *longest / count, 1);
  in_turns(divide_up(*longest, step), [&](std::int64_t turn) {
    const auto cut = [&](array& x, int own_axes) {
      const int axis = x.ndim() - own_axes - from_end;
      if (axis >= 0 && x.shape(axis) > 1) x = along(x, axis, slice(turn * step, (turn + 1) * step));
    };
    line_job piece = work;
    cut(piece.in.values, 1);
    cut(piece.out.values, 1);
    for (std::optional<array>* table :
         {&piece.gain, &piece.in.weights, &piece.in.coarse, &piece.out.weights, &piece.out.coarse}) {
      if (*table) cut(**table, 2);
    }
    run(piece);
  });
}

/// The divisor of n for which cost_of() is least, if any has one.
template <class Cost>
std::optional<std::int64_t> best_divisor(std::int64_t n, Cost cost_of) {
  std::optional<std::pair<double, std::int64_t>> best;
  for (const std::int64_t divisor : divisors_of(n)) {
    const std::optional<double> cost = divisor > 1 && divisor < n ? cost_of(divisor) : std::nullopt;
    if (cost && (!best || std::pair(*cost, divisor) < *best)) best.emplace(*cost, divisor);
  }
  return best ? std::optional(best->second) : std::nullopt;
}

double octaves_between(double a, double b) { return std::abs(std::log2(a / b)); }

/// FFTW's quick plans are poor once a line has outgrown the cache, and one line would have one thread.
constexpr std::int64_t most_line_bytes = 256 << 10;

/// Less work than this does not repay the further calls that a chirp or its halving makes.
constexpr std::int64_t least_chirped_values = 1 << 11;

bool gains_by_halving(const line_job& work, std::int64_t count) {
  return (work.what == task::real_forward || work.what == task::real_inverse) && work.length % 2 == 0 &&
         count * (work.length / 2) >= least_chirped_values;
}

/// FFTW slows from a prime factor of 37 on. A chirp gains on it for lines that stay in the cache, though not
/// for real ones in double precision.
bool chirp_beats_fftw(const line_job& work, std::int64_t count) {
  const bool is_halved = gains_by_halving(work, count) && work.precision() == float32;
  const bool is_complex =
      (work.what == task::forward || work.what == task::inverse) && has_simple_sides(work);
  const std::int64_t length = is_halved ? work.length / 2 : work.length;
  return (is_halved || is_complex) && count * length >= least_chirped_values && !is_smooth(length, 31) &&
         padded_length(2 * length - 1) * itemsize(complex_type(work.precision())) <= most_line_bytes / 2;
}

double run_on_cpu(const line_job& work, lines& arranged) {
  const std::int64_t bytes =
      work.length * itemsize(work.input_type() == work.output_type() ? work.input_type() : work.precision());
  const bool is_long = bytes > most_line_bytes;
  const bool takes_chirp = is_awkward(work.length) || chirp_beats_fftw(work, arranged.count);
  // A chirp's scratch is several times its signals.
  const std::int64_t most_lines = std::max<std::int64_t>((1 << 19) / work.length, work.segments);
  if (!is_long && !takes_chirp) {
    run_in_cache(work, arranged);
  } else if (takes_chirp && arranged.count > most_lines) {
    run_in_pieces(work, arranged.count, most_lines);
  } else if (takes_chirp && work.gain) {
    return run_in_halves(work);
  } else if (!has_simple_sides(work)) {
    run_staged(work);
  } else if (takes_chirp && gains_by_halving(work, arranged.count)) {
    run_halved(work);
  } else if (takes_chirp) {
    run_as_chirp_filter(work);
  } else {
    const double square = std::sqrt(static_cast<double>(work.length));
    run_split(work, best_divisor(work.length, [&](std::int64_t columns) {
                      return std::optional(octaves_between(static_cast<double>(columns), square) +
                                           (columns % 8 == 0 ? 0 : 0.5));
                    }).value());
  }
  return 1;
}

/// Less work than this is not worth a kernel's compilation, and cannot fill a GPU.
bool deserves_a_kernel(std::int64_t count, std::int64_t length) {
  return count >= 8 && count * length >= 1 << 14;
}

/// How to split a long filter so that blocks can hold both parts, if it can be and is large enough to gain.
std::optional<std::int64_t> columns_on_gpu(const line_job& work, std::int64_t count) {
  const std::int64_t room = shared_bytes_of(work.where());
  // A single line pays more to have its gain turned than it saves, unless it is very long.
  if (count == 1 && work.length < 1 << 22) return std::nullopt;
  if (work.length <= 4096 || count * work.length < 1 << 18 || !is_smooth(work.length, 13))
    return std::nullopt;
  return best_divisor(work.length, [&](std::int64_t columns) -> std::optional<double> {
    const std::int64_t rows = work.length / columns;
    if (!schedule_for(columns, work.precision(), false, room) ||
        !schedule_for(rows, work.precision(), true, room))
      return std::nullopt;
    return octaves_between(static_cast<double>(columns), 4096) +
           2 * std::max(std::log2(static_cast<double>(rows) / 512), 0.0);
  });
}

bool either_side_runs_across(const lines& arranged) {
  return runs_across(arranged, arranged.in) || runs_across(arranged, arranged.out);
}

std::optional<schedule> block_schedule(const line_job& work, const lines& arranged, std::int64_t length) {
  if (!deserves_a_kernel(arranged.count, work.length)) return std::nullopt;
  return schedule_for(length, work.precision(), either_side_runs_across(arranged),
                      shared_bytes_of(work.where()));
}

double run_on_gpu(const line_job& work, lines& arranged) {
  const bool across = either_side_runs_across(arranged);
  const auto in_blocks = [&](std::int64_t length) { return block_schedule(work, arranged, length); };
  const bool is_many_across = across && arranged.count * work.length >= 1 << 18;
  const bool is_short = work.length * itemsize(complex_type(work.precision())) <= 32 << 10;
  // cuFFT is at the memory's limit along contiguous lines, and well short of it across many or at large
  // primes.
  const bool library_is_best = work.scale == 1 && !is_many_across &&
                               !(work.length > 256 && is_awkward(work.length)) && suits_library(work);
  if (library_is_best) return run_in_library(work);
  if (const auto plan = in_blocks(work.length)) {
    run_in_blocks(work, arranged, *plan);
  } else if (!work.gain) {
    if (is_awkward(work.length) && has_simple_sides(work) && in_blocks(chirp_length(work))) {
      run_as_chirp_filter(work);
    } else if (is_many_across && is_plain(work) && !(is_short && suits_library(work))) {
      // Two transposes cost less than cuFFT's own passes across memory.
      run_packed(work);
    } else {
      return run_in_library(work);
    }
  } else {
    const auto columns = across ? std::nullopt : columns_on_gpu(work, arranged.count);
    if (!columns) return run_in_halves(work);
    has_simple_sides(work) ? run_split(work, *columns) : run_staged(work);
  }
  return 1;
}

}  // namespace

double run_unscaled(const line_job& work) {
  if (work.out.values.size() == 0) return 1;
  std::optional<lines> arranged = arrange(work);
  if (!arranged) {
    run_packed(work);
    return 1;
  }
  return work.where().is_gpu() ? run_on_gpu(work, *arranged) : run_on_cpu(work, *arranged);
}

bool try_in_blocks(const line_job& work) {
  std::optional<lines> arranged = arrange(work);
  const auto plan = arranged ? block_schedule(work, *arranged, work.length) : std::nullopt;
  if (arranged && plan) run_in_blocks(work, *arranged, *plan);
  return plan.has_value();
}

void run(const line_job& work) {
  if (const double scale = run_unscaled(work); scale != 1) array(work.out.values) *= scale;
}

}  // namespace ingot::detail::fourier
