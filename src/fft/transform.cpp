#include "fft/transform.hpp"

#include <algorithm>
#include <cmath>

#include <numbers>
#include <span>

#include "core/fail.hpp"
#include "fft/arguments.hpp"
#include "fft/cache.hpp"
#include "fft/engines.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "manipulation/parts.hpp"

namespace ingot::detail::fourier {
namespace {

using kind_of = fft::transform;

constexpr bool is_cosine(kind_of kind) { return kind == kind_of::dct || kind == kind_of::idct; }
constexpr bool is_inverse(kind_of kind) {
  return kind == kind_of::ifft || kind == kind_of::irfft || kind == kind_of::idct;
}

/// The transforms along one axis.
struct pass {
  kind_of kind;
  int axis;
  std::int64_t length;

  std::int64_t inputs() const { return kind == kind_of::irfft ? length / 2 + 1 : length; }
  std::int64_t outputs() const { return kind == kind_of::rfft && length > 0 ? length / 2 + 1 : length; }
};

dims axes_of(std::string_view operation, const array& x, const fft::nd_options& how, int usual_axes) {
  if (!how.axes.all()) {
    if (!how.s.empty() && how.s.size() != how.axes.list().size())
      fail<value_error>(operation, "the lengths {} do not match the axes {}", how.s, how.axes.list());
    return normalize_axes(operation, how.axes, x.ndim());
  }
  const int count = !how.s.empty() ? how.s.size() : usual_axes > 0 ? usual_axes : x.ndim();
  if (count > x.ndim())
    fail<shape_error>(operation, "it needs {} axes, and the shape is {}", count, x.shape());
  dims last;
  for (int axis = x.ndim() - count; axis < x.ndim(); ++axis) last.push_back(axis);
  return last;
}

/// In the order in which they run.
std::vector<pass> passes_of(std::string_view operation, kind_of kind, const array& x,
                            const fft::nd_options& how, int usual_axes) {
  const dims axes = axes_of(operation, x, how, usual_axes);
  const bool is_real = kind == kind_of::rfft || kind == kind_of::irfft;
  if (is_real && axes.empty())
    fail<shape_error>(operation, "it needs an axis, and the shape is {}", x.shape());
  std::vector<pass> passes;
  for (int i = axes.size() - 1; i >= 0; --i) {
    const kind_of own = !is_real || i == axes.size() - 1 ? kind
                        : is_inverse(kind)               ? kind_of::ifft
                                                         : kind_of::fft;
    std::int64_t length = x.shape()[axes[i]];
    if (!how.s.empty() && how.s[i] != -1) {
      length = checked_length(operation, how.s[i]);
    } else if (own == kind_of::irfft && length > 0) {
      if (length == 1) fail<value_error>(operation, "one bin gives no default length; ask for a length of 1");
      length = 2 * (length - 1);
    }
    passes.push_back({own, static_cast<int>(axes[i]), length});
  }
  if (kind == kind_of::irfft) std::ranges::reverse(passes);
  return passes;
}

double scale_of(kind_of kind, fft::norm norm, const std::vector<pass>& passes) {
  double points = 1;
  for (const pass& each : passes) points *= static_cast<double>(each.length) * (is_cosine(kind) ? 2 : 1);
  const double factor = kind == kind_of::dct ? std::exp2(passes.size()) : 1;
  if (norm == fft::norm::ortho) return factor / std::sqrt(points);
  return is_inverse(kind) == (norm == fft::norm::backward) ? factor / points : factor;
}

/// Makhoul's method: with the samples reordered, bin k turned by the 4n-th root to the power k is
/// (y[k] - i y[n - k]) / 2.
side cosines(const array& y, std::int64_t n, bool inverse, bool orthogonal) {
  const dtype type = complex_type(y.dtype());
  const array turns =
      cached_table(table_id::cosine_twiddles, {n, inverse, orthogonal}, type, y.device(), [&] {
        array table = root_table({n / 2 + 1}, type, y.device(), inverse,
                                 [&](std::int64_t k) { return std::pair(k, 4 * n); });
        if (orthogonal) table(0) = inverse ? std::numbers::sqrt2 : 1 / std::numbers::sqrt2;
        return table;
      });
  return {.values = y, .how = form::cosines, .span = n, .weights = turns};
}

line_job job_of(const pass& along, const array& from, const array& to, fft::norm norm) {
  const auto lines_of = [&](const array& x) {
    return along.axis == x.ndim() - 1 ? x : moveaxis(x, along.axis, -1);
  };
  const array in = lines_of(from);
  const array out = lines_of(to);
  const std::int64_t n = along.length;
  const bool orthogonal = norm == fft::norm::ortho;
  const auto reordered = [&](const array& x) {
    return side{.values = x, .how = form::evens_first, .span = n};
  };
  switch (along.kind) {
    case kind_of::fft: return {task::forward, n, as_complex_side(in), {out}};
    case kind_of::ifft: return {task::inverse, n, as_complex_side(in), {out}};
    case kind_of::rfft: return {task::real_forward, n, {in}, {out}};
    case kind_of::irfft: return {task::real_inverse, n, {as_type(in, complex_type(in.dtype()))}, {out}};
    case kind_of::dct: return {task::real_forward, n, reordered(in), cosines(out, n, false, orthogonal)};
    default: return {task::real_inverse, n, cosines(in, n, true, orthogonal), reordered(out)};
  }
}

void check_window(std::string_view operation, const array& window, const array& x, int axis) {
  require_same_device(operation, x.device(), window.device());
  if (is_complex(window.dtype()))
    fail<type_error>(operation, "the window must be real, not {}", window.dtype());
  if (window.shape() != dims{x.shape(axis)}) {
    fail<shape_error>(operation, "a window of shape {} does not fit axis {} of shape {}", window.shape(),
                      axis, x.shape());
  }
}

void add_extras(line_job& work, const line_extras& extras) {
  if (extras.powers) work.out.how = form::powers;
  if (!extras.window) return;
  work.in.weights = apart_from(work.out.values, as_type(*extras.window, work.input_type()));
  work.in.end = extras.window->size();
}

/// Without the values that the passes would ignore.
array cropped(array x, const std::vector<pass>& passes) {
  for (const pass& each : passes) {
    if (x.shape(each.axis) > each.inputs()) x = along(x, each.axis, slice(each.inputs()));
  }
  return x;
}

/// Returns the part of the scale that no pass could apply for free.
double run_passes(const std::vector<pass>& passes, array x, const array& result, fft::norm norm, double scale,
                  const line_extras& extras) {
  bool owns_x = false;
  for (const pass& each : passes) {
    dims shape = x.shape();
    shape[each.axis] = each.outputs();
    const dtype type = each.kind == kind_of::ifft ? complex_type(result.dtype()) : result.dtype();
    const auto fits = [&](const array& target) { return target.shape() == shape && target.dtype() == type; };
    array next = fits(result) ? result : owns_x && fits(x) ? x : scratch(shape, type, x.device());
    line_job work = job_of(each, x, next, norm);
    add_extras(work, extras);
    work.scale = scale;
    scale = run_unscaled(work);
    x = std::move(next);
    owns_x = true;
  }
  return scale;
}

/// to = finish(from), with each of these axes read at minus its index, modulo its length.
void assign_mirrored(array to, const array& from, std::span<const pass> passes, const auto& finish) {
  if (passes.empty()) {
    to.assign(finish(from));
    return;
  }
  const int axis = passes[0].axis;
  assign_mirrored(along(to, axis, slice(1)), along(from, axis, slice(1)), passes.subspan(1), finish);
  assign_mirrored(along(to, axis, slice(1, none)), along(from, axis, slice(none, 0, -1)), passes.subspan(1),
                  finish);
}

/// Filling in the other half must cost less than the half saves, and each axis doubles its launches.
bool is_worth_halving(const array& result, std::size_t axes) {
  return axes > 1 && axes <= 3 && result.size() >= (result.device().is_gpu() ? 1 << 20 : 1 << 12);
}

/// A real input's spectrum is Hermitian, so the passes after the first need only half of it.
void transform_by_half(std::vector<pass> passes, const array& x, const array& result, double scale) {
  const bool inverse = is_inverse(passes[0].kind);
  for (pass& each : passes) each.kind = kind_of::fft;
  passes[0].kind = kind_of::rfft;
  const int axis = passes[0].axis;
  const std::int64_t kept = passes[0].outputs();
  dims shape = result.shape();
  shape[axis] = kept;
  const array half = scratch(shape, result.dtype(), x.device());
  scale = run_passes(passes, x, half, fft::norm::backward, scale, {});
  const auto finish = [&](const array& bins, bool conjugate) {
    // conj() would make a real bin's zero negative, and turn an angle of pi to -pi.
    return finished(conjugate ? make_complex(real(bins), 0 - imag(bins)) : bins, scale, false);
  };
  fuse([&] {
    along(result, axis, slice(kept)).assign(finish(half, inverse));
    assign_mirrored(along(result, axis, slice(kept, none)),
                    along(half, axis, slice(passes[0].length - kept, 0, -1)), std::span(passes).subspan(1),
                    [&](const array& bins) { return finish(bins, !inverse); });
  });
}

}  // namespace

array transform(std::string_view operation, fft::transform kind, const array& x, const fft::nd_options& how,
                int usual_axes, const line_extras& extras) {
  if (kind == kind_of::rfft && is_complex(x.dtype()))
    fail<type_error>(operation, "the input is {}; use fft, or take its real part", x.dtype());

  const std::vector<pass> passes = passes_of(operation, kind, x, how, usual_axes);
  const dtype precision = precision_for(x.dtype());
  if (extras.window) check_window(operation, *extras.window, x, passes[0].axis);
  if (extras.window && is_cosine(kind)) {
    // Its lines reorder the samples, or have weights of their own.
    const int axis = passes[0].axis;
    const array windowed =
        moveaxis(in_precision(x, precision), axis, -1) * as_type(*extras.window, precision);
    return transform(operation, kind, moveaxis(windowed, -1, axis), how, usual_axes);
  }
  const bool is_real = extras.powers || kind == kind_of::irfft || (is_cosine(kind) && !is_complex(x.dtype()));
  dims shape = x.shape();
  for (const pass& each : passes) shape[each.axis] = each.outputs();
  array result =
      result_for(operation, how.out, shape, is_real ? precision : complex_type(precision), x.device());
  if (result.size() == 0) return result;
  if (x.size() == 0) return result.assign(0);
  if (passes.empty()) return result.assign(x);
  if (is_cosine(kind) && !is_real) {
    const auto of = [&](const array& part) {
      return transform(operation, kind, part, {how.s, how.axes, how.norm}, usual_axes);
    };
    return result.assign(make_complex(of(real(x)), of(imag(x))));
  }
  const array input = safe_input(result, in_precision(cropped(x, passes), precision));
  const bool is_hermitian = (kind == kind_of::fft || kind == kind_of::ifft) && !is_complex(x.dtype());
  if (is_hermitian && is_worth_halving(result, passes.size())) {
    transform_by_half(passes, input, result, scale_of(kind, how.norm, passes));
    return result;
  }
  const double scale = run_passes(passes, input, result, how.norm, scale_of(kind, how.norm, passes), extras);
  return finished(std::move(result), scale, how.out.has_value());
}

array peak_power(std::string_view operation, fft::transform kind, const array& x, const fft::nd_options& how,
                 const std::optional<array>& window) {
  const std::vector<pass> passes = passes_of(operation, kind, x, how, 1);
  const int axis = passes[0].axis;
  if (passes[0].length == 0) fail<shape_error>(operation, "axis {} of shape {} has no bins", axis, x.shape());
  const auto delivered = [&](const array& peaks) {
    return how.out ? result_for(operation, how.out, peaks.shape(), peaks.dtype(), x.device()).assign(peaks)
                   : peaks;
  };
  if (x.device().is_gpu() && x.size() > 0) {
    if (window) check_window(operation, *window, x, axis);
    const dtype precision = precision_for(x.dtype());
    dims shape = x.shape();
    shape[axis] = 1;
    const array peaks = eval(zeros(shape, precision, x.device()));
    line_job work = job_of(passes[0], in_precision(cropped(x, passes), precision), peaks, how.norm);
    add_extras(work, {window});
    work.out.how = form::peak;
    work.scale = scale_of(kind, how.norm, passes);
    if (try_in_blocks(work)) return delivered(squeeze(peaks, axis));
  }
  return delivered(
      max(transform(operation, kind, x, {how.s, how.axes, how.norm}, 1, {window, true}), {.axis = axis}));
}

}  // namespace ingot::detail::fourier
