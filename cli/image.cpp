#include "image.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <map>
#include <ostream>

#include "arguments.hpp"
#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "image/profile.hpp"
#include "ingot/ingot.hpp"
#include "parallel/threads.hpp"
#include "progress.hpp"

namespace ingot::cli {
namespace {

using image::color_space;
using image::pixel_format;

/// Below this many pixels in all, the CPU has finished before a GPU and its libraries have started.
constexpr double fewest_pixels_for_gpu = 1 << 29;
/// A pixel of JPEG 2000 takes the CPU at least so many times as long.
constexpr double jpeg2000_cost = 8;
/// What is decoded at once, and so held in memory. A larger image goes alone.
constexpr double most_batch_pixels = 1 << 27;
constexpr std::size_t most_batch_images = 256;

double pixels_in(const image_item& item) {
  return item.header ? static_cast<double>(item.header->width) * static_cast<double>(item.header->height) : 0;
}

/// The message starts at the file's name: the library's call, and a number within one batch, would mean
/// nothing to the user.
failure failure_of(const image_item& item, const std::exception& thrown) {
  failure found = failure_from(thrown);
  const std::string name = fmt::format("'{}'", item.input);
  const std::size_t place = found.message.find(name + ':');
  found.message = place != std::string::npos ? found.message.substr(place) : name + ": " + found.message;
  return found;
}

/// Calls work(index) on the CPU's threads, and keeps what it throws as that item's failure.
template <class Work>
void for_each_item(std::span<image_item* const> items, const Work& work) {
  detail::for_ranges(std::ssize(items), 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t index = first; index < end; ++index) {
      try {
        work(index);
      } catch (const std::exception& thrown) {
        items[index]->failure = failure_of(*items[index], thrown);
      }
    }
  });
}

/// The file's own channels and depth wherever the output can hold them and say what they mean.
pixel_format format_to_read(const image_request& request, const image_item& item) {
  const color_space space = item.header->color_space;
  const std::size_t channels = item.header->components.size();
  const file_kind target = kind_of(item.output);
  if (request.reading.format != pixel_format::automatic || target == file_kind::npy)
    return request.reading.format;
  if (target == file_kind::jpeg || item.header->codec == image::codec::jpeg) {
    return channels < 3 ? pixel_format::grey : pixel_format::rgb;
  }
  if (space == color_space::ycbcr && channels == 4) return pixel_format::rgba;
  const bool is_lost =
      space == color_space::cmyk || (space == color_space::ycbcr && target == file_kind::codestream);
  return is_lost ? pixel_format::rgb : pixel_format::native;
}

/// The depth and sign that hold every component.
image::component widest_of(const image::header& header) {
  image::component widest{.bit_depth = 1,
                          .is_signed = std::ranges::any_of(header.components, &image::component::is_signed)};
  for (const image::component& part : header.components)
    widest.bit_depth =
        std::max(widest.bit_depth, part.bit_depth + (widest.is_signed && !part.is_signed ? 1 : 0));
  return widest;
}

std::int64_t lowest_of(const image::component& part) {
  return part.is_signed ? -(std::int64_t{1} << (part.bit_depth - 1)) : 0;
}

std::int64_t range_of(const image::component& part) { return (std::int64_t{1} << part.bit_depth) - 1; }

/// A file gets one depth, so each channel's range is mapped onto that: white stays white, and opaque opaque.
array at_one_depth(const array& pixels, const image::header& header, const image::component& widest) {
  const auto is_widest = [&](const image::component& part) {
    return part.bit_depth == widest.bit_depth && part.is_signed == widest.is_signed;
  };
  if (header.color_space == color_space::unknown || std::ranges::all_of(header.components, is_widest))
    return pixels;
  std::vector<array> channels;
  for (const image::component& part : header.components) {
    const array levels = pixels(ellipsis, std::ssize(channels)).astype(int64) - lowest_of(part);
    const array mapped = floor_divide(levels * range_of(widest) + range_of(part) / 2, range_of(part));
    channels.push_back((mapped + lowest_of(widest)).astype(pixels.dtype()));
  }
  return stack(channels, 2);
}

class converter {
 public:
  converter(const image_request& request, device where, std::size_t count, progress_line& progress)
      : request_(request), where_(where), count_(count), progress_(progress) {}

  void convert(std::span<image_item* const> items, pixel_format format) {
    while (!items.empty()) {
      std::size_t count = 1;
      for (double pixels = pixels_in(*items[0]); count < std::min(items.size(), most_batch_images); ++count) {
        if ((pixels += pixels_in(*items[count])) > most_batch_pixels) break;
      }
      convert_batch(items.first(count), format);
      items = items.subspan(count);
    }
  }

  void show_progress() { progress_.enter(fmt::format("{} of {} done", done_.load(), count_)); }

 private:
  void convert_batch(std::span<image_item* const> items, pixel_format format) {
    std::vector<std::string> paths;
    for (const image_item* item : items) paths.push_back(item->input);
    std::vector<std::optional<error>> status;
    std::vector<image::report> reports;
    image::read_options options = request_.reading;
    options.format = format;
    options.device = where_;
    options.status = &status;
    options.report = &reports;
    const std::vector<array> images = image::read_batch(paths, options);

    for_each_item(items, [&](std::int64_t index) {
      ++done_;
      show_progress();
      if (status[index]) detail::rethrow(*status[index]);
      write(*items[index], images[index], format, reports[index]);
    });
  }

  dims new_size(const array& pixels) const {
    const auto scaled = [](std::int64_t side, int wanted, std::int64_t other_side) {
      return std::max<std::int64_t>(1, (2 * side * wanted + other_side) / (2 * other_side));
    };
    const auto [width, height] = *request_.size;
    const dims size{height > 0 ? height : scaled(pixels.shape(0), width, pixels.shape(1)),
                    width > 0 ? width : scaled(pixels.shape(1), height, pixels.shape(0))};
    if (size[0] > request_.reading.max_pixels / size[1]) {
      detail::fail<size_error>("--resize", "{} x {} pixels are past --max-pixels {}", size[1], size[0],
                               request_.reading.max_pixels);
    }
    return size;
  }

  void write(image_item& item, array pixels, pixel_format format, const image::report& decoder) const {
    const bool is_native = format == pixel_format::native || (format == pixel_format::automatic &&
                                                              item.header->codec == image::codec::jpeg2000);
    const image::component widest = is_native ? widest_of(*item.header) : image::component{};
    const bool is_npy = kind_of(item.output) == file_kind::npy;
    if (is_native && !is_npy) pixels = at_one_depth(pixels, *item.header, widest);
    if (request_.size) {
      pixels = image::resize(pixels, new_size(pixels), request_.resizing);
      // The cubic overshoots, and the type may have room for more than the depth.
      if (widest.bit_depth < 8 * itemsize(pixels.dtype()))
        pixels = clip(pixels, lowest_of(widest), lowest_of(widest) + range_of(widest));
    }
    written_image written{pixels.shape(), pixels.dtype(), 0, decoder, {}, {}};
    if (is_npy) {
      save(item.output, pixels);
    } else {
      image::write_options options = request_.writing;
      options.jpeg2000.bit_depth = widest.bit_depth;
      options.report = &written.encoder.emplace();
      if (is_native && item.header->color_space == color_space::ycbcr) options.format = pixel_format::yuv444;
      if (is_native && item.header->color_space == color_space::unknown)
        options.format = pixel_format::native;
      const std::vector<std::uint8_t> profile = detail::color_profile_of(item.input);
      const bool is_kept = detail::write_with_profile(item.output, pixels, options, profile);
      if (!profile.empty()) written.keeps_profile = is_kept;
    }
    written.bytes = std::filesystem::file_size(item.output);
    item.written = written;
  }

  const image_request& request_;
  device where_;
  std::size_t count_;
  progress_line& progress_;
  std::atomic<std::size_t> done_ = 0;
};

/// Fills in the outcome as it goes, so that a failure leaves what was done by then.
void run_into(image_outcome& outcome, const image_request& request) {
  progress_line progress;
  progress.enter("read headers");
  const std::optional<device> named = request.output ? named_device(request.device) : std::nullopt;
  outcome.items = list_inputs(request);
  std::vector<image_item*> all;
  all.reserve(outcome.items.size());
  for (image_item& item : outcome.items) all.push_back(&item);
  for_each_item(all, [&](std::int64_t index) { all[index]->header = image::info(all[index]->input); });
  if (!request.output) return;

  plan_outputs(request, outcome.items);
  std::erase_if(all, [](const image_item* item) { return !item->header; });
  std::map<pixel_format, std::vector<image_item*>> by_format;
  double pixels = 0;
  for (image_item* item : all) {
    by_format[format_to_read(request, *item)].push_back(item);
    pixels += pixels_in(*item) * (item->header->codec == image::codec::jpeg2000 ? jpeg2000_cost : 1);
  }
  outcome.device = named ? *named : pixels >= fewest_pixels_for_gpu && gpu_count() > 0 ? gpu() : cpu;
  converter work(request, *outcome.device, all.size(), progress);
  work.show_progress();
  for (const auto& [format, items] : by_format) work.convert(items, format);
}

}  // namespace

bool image_outcome::succeeded() const {
  return !failure &&
         std::ranges::none_of(items, [](const image_item& item) { return item.failure.has_value(); });
}

bool run_image(const image_request& request, std::ostream& out, std::ostream& errors) {
  const detail::stopwatch clock;
  image_outcome outcome;
  try {
    run_into(outcome, request);
  } catch (const std::exception& thrown) {
    outcome.failure = failure_from(thrown);
  }
  outcome.seconds = clock.seconds();
  request.json ? print_json(outcome, out) : print_text(outcome, out);
  out.flush();
  for (const image_item& item : outcome.items) {
    if (item.failure) errors << "ingot: " << item.failure->message << '\n';
  }
  if (outcome.failure) errors << "ingot: " << outcome.failure->message << '\n';
  return outcome.succeeded();
}

}  // namespace ingot::cli
