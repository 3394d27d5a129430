#pragma once

#include <functional>
#include <string>

#include "fft/job.hpp"
#include "fft/kernel/schedule.hpp"
#include "fft/line_loops.hpp"

// The ways to run a job, among which run.cpp chooses.
namespace ingot::detail::fourier {

using kernel::fourier::lines;
using kernel::fourier::schedule;

/// FFTW on a few lines at a time, in each thread's cache.
void run_in_cache(const line_job& work, lines& arranged);
line_loops loops_for(dtype precision, form how);
/// The group of lines from this one on.
line_group group_at(const lines& arranged, std::int64_t line, std::int64_t count);
/// Applies a side's weights and a scale to a group in its buffer.
void weigh(const line_loops& loops, const kernel::fourier::port& end, double scale, line_group group);

/// Empty if a block of GPU threads cannot hold lines of this length.
INGOT_API std::optional<schedule> schedule_for(std::int64_t length, dtype precision, bool across,
                                               std::int64_t shared_bytes);
/// The shared memory that a block may have.
std::int64_t shared_bytes_of(device gpu);
/// Ingot's own kernel, in one pass.
void run_in_blocks(const line_job& work, lines& arranged, const schedule& plan);
/// The kernel's source, which a test can compile with no GPU.
INGOT_API std::string block_kernel(const line_job& work, const lines& arranged, const schedule& plan);

/// Whether cuFFT takes both sides as they lie.
bool suits_library(const line_job& work);
/// cuFFT, with a copy for each side that it cannot take. Not for filters. Returns as run_unscaled() does.
double run_in_library(const line_job& work);

/// A job's input, scaled, into an array of shape (batch..., segments, values) whose lines are contiguous.
void gather(const line_job& work, const array& plain);
/// The reverse for its output.
void scatter(const line_job& work, const array& plain);
INGOT_API std::string staging_kernel(const side& end, bool reads);
/// The name of a cursor's type, but for its last three arguments and the bracket.
std::string cursor_name(const side& end);

/// A long job as two passes of short lines, or three for a filter. `columns` divides its length.
void run_split(const line_job& work, std::int64_t columns);
/// The length of the filter that does the work of a transform of awkward length.
std::int64_t chirp_length(const line_job& work);
/// Runs that filter. The job's sides have no weights and no ends of their own.
void run_as_chirp_filter(const line_job& work);
/// A real transform of even length, by way of a chirp of half that length. The job's sides are simple.
void run_halved(const line_job& work);

/// Whether a side is one signal for each line, in order and with no weights, though perhaps cut or padded.
bool is_simple(const line_job& work, const side& end);
/// Runs a job by way of one whose sides are simple.
void run_staged(const line_job& work);

/// Zeroes the imaginary parts at frequencies 0 and n / 2, along the last axis.
void make_ends_real(const array& spectra, std::int64_t n);

/// exp(-2 pi i k / n) for the k and n that angle_of(index) gives, or the conjugates.
array root_table(const dims& shape, dtype type, device where, bool conjugated,
                 const std::function<std::pair<std::int64_t, std::int64_t>(std::int64_t)>& angle_of);

}  // namespace ingot::detail::fourier
