#include <vector>

#include "core/cpu.hpp"
#include "fusion/transfer.hpp"
#include "image/resize/cpu_kernels.hpp"
#include "image/resize/job.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::resizing {
namespace {

/// A band is made in strips of about so many elements, before and after, to stay in the nearest caches.
constexpr std::int64_t strip_elements = 512;

band_kernels kernels_for(dtype from, dtype to) { return INGOT_FOR_THIS_CPU(resizing, find_bands)(from, to); }

struct source {
  const char* first;
  std::int64_t plane_stride;
  std::int64_t row_stride;
  std::int64_t row_length;
  /// New pixels across a strip.
  std::int64_t strip;
};

/// Makes pieces of bands, which go by column, then row, then plane, then image.
class band_maker {
 public:
  band_maker(const job& work, const tap_tables& taps, step& call)
      : kernels_(kernels_for(work.images[0].dtype(), work.result.dtype())),
        rows_(taps.rows()),
        columns_(taps.columns()),
        planes_(work.result.shape(1)),
        channels_(work.result.shape(4)),
        from_size_(itemsize(work.images[0].dtype())),
        sum_size_(itemsize(work.sum_type())),
        to_size_(itemsize(work.result.dtype())),
        to_(call.write<char>(work.result)) {
    const std::int64_t pixels = divide_up(strip_elements, channels_);
    for (const array& image : work.images) {
      const std::int64_t old_width = image.shape(2);
      // Neighbouring strips share a footprint's width, which must stay a small part of them.
      const std::int64_t old_pixels =
          pixels + 8 * std::int64_t{most_taps(work.shape, old_width, columns_.length)};
      const std::int64_t strip =
          std::min(pixels, pixels_within(old_pixels, work.shape, old_width, columns_.length));
      sources_.push_back(
          {call.read<char>(image), image.strides()[0], image.strides()[1], old_width * channels_, strip});
      band_vectors_ =
          std::max(band_vectors_, channels_ * pixels_covered(strip, work.shape, old_width, columns_.length));
      sum_vectors_ = std::max(sum_vectors_, channels_ * strip);
    }
    pieces_ = divide_up(cpu_threads(), count());
  }

  std::int64_t count() const { return std::ssize(sources_) * planes_ * bands_in_plane() * pieces_; }

  void make(std::int64_t first, std::int64_t end) const {
    const std::int64_t margin = kernels_.lanes * widest_vector_bytes;
    const std::int64_t band_bytes = band_vectors_ * widest_vector_bytes + 2 * margin;
    const array scratch = empty({band_bytes + sum_vectors_ * widest_vector_bytes + margin}, uint8, cpu);
    char* const memory = static_cast<char*>(host_bytes(scratch));
    for (std::int64_t index = first; index < end; ++index)
      make(index / pieces_, index % pieces_, memory + margin, memory + band_bytes);
  }

 private:
  std::int64_t bands_in_plane() const { return divide_up(rows_.length, kernels_.lanes); }

  tap_run run_of(const axis_taps& taps, std::int64_t image, std::int64_t first, std::int64_t most) const {
    return {
        taps.footprints_of(image) + first,
        static_cast<const char*>(taps.weights) + (image * taps.most_taps * taps.length + first) * sum_size_,
        taps.length, std::min(most, taps.length - first)};
  }

  void make(std::int64_t index, std::int64_t piece, void* band, void* sums) const {
    const std::int64_t plane = index / bands_in_plane();
    const std::int64_t image = plane / planes_;
    const std::int64_t top = index % bands_in_plane() * kernels_.lanes;
    const source& from = sources_[image];
    const tap_run rows = run_of(rows_, image, top, kernels_.lanes);
    const std::int64_t row_length = columns_.length * channels_;
    const std::int64_t strips = divide_up(columns_.length, from.strip);
    for (std::int64_t strip = strips * piece / pieces_; strip < strips * (piece + 1) / pieces_; ++strip) {
      const std::int64_t left = strip * from.strip;
      const tap_run columns = run_of(columns_, image, left, from.strip);
      const footprint last = columns.footprints[columns.count - 1];
      kernels_.down(from.first + plane % planes_ * from.plane_stride * from_size_, from.row_stride,
                    from.row_length, columns.footprints[0].first * channels_,
                    (last.first + last.count) * channels_, rows, band);
      kernels_.across(band, channels_, columns, sums);
      kernels_.store(sums, columns.count * channels_, rows.count, row_length,
                     to_ + ((plane * rows_.length + top) * row_length + left * channels_) * to_size_);
    }
  }

  band_kernels kernels_;
  axis_taps rows_;
  axis_taps columns_;
  std::int64_t planes_;
  std::int64_t channels_;
  std::int64_t from_size_;
  std::int64_t sum_size_;
  std::int64_t to_size_;
  char* to_;
  std::vector<source> sources_;
  std::int64_t band_vectors_ = 0;
  std::int64_t sum_vectors_ = 0;
  /// A band is cut up only if there are too few for the threads.
  std::int64_t pieces_ = 1;
};

}  // namespace

void run_on_cpu(const job& work, const tap_tables& taps) {
  step call(operation, cpu);
  taps.lend_to(call);
  const band_maker bands(work, taps, call);
  std::int64_t elements = work.result.size();
  for (const array& image : work.images) elements += image.size();
  call.on_cpu([&] {
    for_ranges(bands.count(), divide_up(4 * default_grain, divide_up(elements, bands.count())),
               [&](std::int64_t first, std::int64_t end) { bands.make(first, end); });
  });
}

}  // namespace ingot::detail::resizing
