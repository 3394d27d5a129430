#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "ingot/array.hpp"

// Discrete Fourier and cosine transforms, with NumPy's names and meaning. The axes that a call does not
// transform are a batch.
namespace ingot::fft {

/// Which direction is divided by the length: the inverse, both by its square root, or the forward one.
enum class norm { backward, ortho, forward };

struct options {
  /// The length of the signal, which is cut or padded with zeros to fit. By default the input's, and for
  /// irfft twice the input's less 2.
  std::optional<std::int64_t> n{};
  int axis = -1;
  fft::norm norm = norm::backward;
  /// Where to write the result. It has the result's shape and type, and may be the input.
  std::optional<array> out{};
  /// Real factors, one for each of the input's values along the axis, applied as those are read.
  std::optional<array> window{};
};

struct nd_options {
  /// As `n`, for each of the axes; -1 stands for the default.
  dims s{};
  /// By default the last s.size() axes; with no `s`, the last two for the 2-D forms and all for the others.
  ingot::axes axes{};
  fft::norm norm = norm::backward;
  std::optional<array> out{};
};

INGOT_API array fft(const array& x, const options& how = {});
INGOT_API array ifft(const array& x, const options& how = {});
/// The n / 2 + 1 bins of a real signal that determine the rest.
INGOT_API array rfft(const array& x, const options& how = {});
/// The real signal that has these bins. The imaginary parts at frequencies 0 and n / 2 are ignored.
INGOT_API array irfft(const array& x, const options& how = {});

/// The squared magnitudes of fft(x), or of rfft(x) if x is real, without storing the bins.
INGOT_API array power_spectrum(const array& x, const options& how = {});
/// The greatest of those along the axis, which the result lacks.
INGOT_API array peak_power(const array& x, const options& how = {});

INGOT_API array fft2(const array& x, const nd_options& how = {});
INGOT_API array ifft2(const array& x, const nd_options& how = {});
INGOT_API array rfft2(const array& x, const nd_options& how = {});
INGOT_API array irfft2(const array& x, const nd_options& how = {});

INGOT_API array fftn(const array& x, const nd_options& how = {});
INGOT_API array ifftn(const array& x, const nd_options& how = {});
/// The last of the axes is the one that is halved.
INGOT_API array rfftn(const array& x, const nd_options& how = {});
INGOT_API array irfftn(const array& x, const nd_options& how = {});

/// The cosine transform of type II, as SciPy has it: y[k] = 2 sum x[j] cos(pi k (2 j + 1) / 2 n).
INGOT_API array dct(const array& x, const options& how = {});
INGOT_API array idct(const array& x, const options& how = {});
INGOT_API array dctn(const array& x, const nd_options& how = {});
INGOT_API array idctn(const array& x, const nd_options& how = {});

/// Moves frequency 0 to the middle of each axis.
INGOT_API array fftshift(const array& x, const axes& axis = {});
INGOT_API array ifftshift(const array& x, const axes& axis = {});

struct frequency_options {
  /// The time between samples.
  double d = 1;
  ingot::dtype dtype = float64;
  ingot::device device = default_device();
};

/// The frequency of each bin of fft() for a signal of length n.
INGOT_API array fftfreq(std::int64_t n, const frequency_options& how = {});
INGOT_API array rfftfreq(std::int64_t n, const frequency_options& how = {});

/// The least length from `target` up that has no prime factor above 7.
INGOT_API std::int64_t next_fast_len(std::int64_t target);

enum class transform { fft, ifft, rfft, irfft, dct, idct };

struct plan_memory {
  /// Held for as long as the plan lives. What FFTW and cuFFT keep is estimated.
  std::int64_t table_bytes = 0;
  /// The most that a call on contiguous arrays borrows from the pool, beside its result and any
  /// conversion of its input.
  std::int64_t workspace_bytes = 0;
};

/// A transform of one shape and type that is ready to run, whatever becomes of the cache. Threads and
/// streams may share it.
class INGOT_API plan {
 public:
  /// For inputs of this shape and type. It means what the n-D form of `kind` does. Making it runs it once.
  plan(transform kind, const dims& shape, dtype type, const nd_options& how = {},
       device where = default_device());

  array operator()(const array& x) const;
  array operator()(const array& x, const array& out) const;

  plan_memory memory() const;

 private:
  struct state;
  std::shared_ptr<const state> state_;
};

struct plan_cache_statistics {
  std::int64_t entries = 0;
  std::int64_t bytes = 0;
  std::int64_t limit_bytes = 0;
  /// How many plans and tables the process has had to make.
  std::int64_t misses = 0;
};

INGOT_API plan_cache_statistics plan_cache_stats();
/// Bounds the cache, which all devices share. Those used longest ago go first.
INGOT_API void set_plan_cache_limit(std::int64_t bytes);

}  // namespace ingot::fft
