#pragma once

#include <cstdint>
#include <optional>

#include "fft/kernel/lines.hpp"
#include "ingot/array.hpp"
#include "ingot/views.hpp"
#include "parallel/step.hpp"

// Every transform and filter is some jobs, each a batch of lines. kernel/lines.hpp says what the fields mean.

namespace ingot::detail::fourier {

using kernel::fourier::form;
using kernel::fourier::task;
using kernel::fourier::weighting;

constexpr dtype complex_type(dtype type) { return real_type(type) == float32 ? complex64 : complex128; }

struct side {
  /// Signals along the last axis. The input's other axes broadcast to the output's.
  array values;
  form how = is_complex(values.dtype()) ? form::complex : form::real;
  std::int64_t origin = 0;
  std::int64_t hop = 0;
  std::int64_t spacing = 1;
  std::int64_t first = 0;
  std::int64_t end = INT64_MAX;
  std::int64_t span = 0;
  /// Like every table of a job, these broadcast to (batch..., segments, values).
  std::optional<array> weights{};
  std::optional<array> coarse{};

  weighting weighted() const {
    return coarse ? weighting::factored : weights ? weighting::table : weighting::none;
  }
};

/// The output either shares no memory with the rest, or is the very view that the input is.
struct line_job {
  task what;
  std::int64_t length;
  side in;
  side out;
  std::int64_t segments = 1;
  std::optional<array> gain{};
  double scale = 1;

  dtype precision() const { return real_type(out.values.dtype()); }
  device where() const { return out.values.device(); }
  /// The output's shape but for its last axis, then these lengths.
  dims batch_and(const dims& lengths) const;

  std::int64_t inputs() const { return what == task::real_inverse ? length / 2 + 1 : length; }
  std::int64_t outputs() const { return what == task::real_forward ? length / 2 + 1 : length; }
  std::int64_t bins() const { return what == task::real_filter ? length / 2 + 1 : length; }
  dtype input_type() const { return takes_reals(what) ? precision() : complex_type(precision()); }
  dtype output_type() const { return gives_reals(what) ? precision() : complex_type(precision()); }
};

void run(const line_job& work);
/// The same, but it returns the scale, unapplied, where that would take a pass of its own; otherwise 1.
double run_unscaled(const line_job& work);
/// Runs a GPU's job in one kernel of Ingot's own, or does nothing and returns false.
bool try_in_blocks(const line_job& work);

/// A job's batch axes, sorted and joined, with no addresses yet. Empty if more than max_axes remain.
INGOT_API std::optional<kernel::fourier::lines> arrange(const line_job& work);
/// Fill in the addresses of the input with the gain, and of the output.
void bind_input(const line_job& work, kernel::fourier::lines& arranged, step& call);
void bind_output(const line_job& work, kernel::fourier::lines& arranged, step& call);

/// Whether a side is `count` plain values in every line, which a library can take as they lie.
bool is_whole(const line_job& work, const side& end, std::int64_t count);
/// Whether neighbouring lines are nearer in memory than neighbouring values.
bool runs_across(const kernel::fourier::lines& arranged, const kernel::fourier::port& end);

}  // namespace ingot::detail::fourier
