#include "fft/cache.hpp"
#include "fft/engines.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/views.hpp"

// A real line of even length is a complex one of half that length, with the odd samples as imaginary parts.
// Bins k and n / 2 - k of either spectrum give those of the other.
namespace ingot::detail::fourier {
namespace {

/// -i times the n-th root to the power k, for k up to n / 2, or the conjugates.
array turned_roots(const line_job& work, bool conjugated) {
  const std::int64_t n = work.length;
  const dtype type = complex_type(work.precision());
  return cached_table(table_id::turned_roots, {n, conjugated}, type, work.where(), [&] {
    return root_table({n / 2 + 1}, type, work.where(), conjugated,
                      [&](std::int64_t k) { return std::pair(4 * k + n, 4 * n); });
  });
}

side in_pairs(side samples) {
  samples.how = form::pairs;
  samples.spacing = 2;
  samples.span = 1;
  return samples;
}

void recombine(array to, const array& from, const array& roots) {
  fuse([&] {
    const array mirrored = conj(from(ellipsis, slice(none, none, -1)));
    to.assign((from + mirrored) + roots * (from - mirrored));
  });
}

}  // namespace

void run_halved(const line_job& work) {
  const std::int64_t half = work.length / 2;
  const bool inverse = work.what == task::real_inverse;
  const array roots = turned_roots(work, inverse);
  const array folded = scratch(work.batch_and({half + 1}), roots.dtype(), work.where());
  const side& bins = inverse ? work.in : work.out;
  const bool is_cut = !is_whole(work, bins, half + 1) || bins.how != form::complex;
  const array spectra = is_cut ? scratch(folded.shape(), folded.dtype(), work.where())
                               : bins.values(ellipsis, slice(bins.origin, bins.origin + half + 1));
  line_job unscaled = work;
  unscaled.scale = 1;
  if (inverse) {
    if (is_cut) gather(unscaled, expand_dims(spectra, -2));
    recombine(folded, spectra, roots);
    // The first and last bins count without their imaginary parts.
    const slice ends(0, none, half);
    recombine(folded(ellipsis, ends), real(spectra(ellipsis, ends)), roots(ends));
    run_as_chirp_filter({task::inverse, half, {folded}, in_pairs(work.out), 1, std::nullopt, work.scale});
  } else {
    run_as_chirp_filter({task::forward, half, in_pairs(work.in), {folded}, 1, std::nullopt, work.scale / 2});
    folded(ellipsis, half) = folded(ellipsis, 0);
    recombine(spectra, folded, roots);
    make_ends_real(spectra, work.length);
    if (is_cut) scatter(unscaled, expand_dims(spectra, -2));
  }
}

}  // namespace ingot::detail::fourier
