#include "image/jpeg/parallel/planes.hpp"

#include <algorithm>
#include <bit>

#include "image/kernel/jpeg_blocks.hpp"

namespace ingot::detail::jpeg {
namespace {

using namespace kernel::jpeg;

/// Suits the hardware decoders too.
constexpr std::int64_t pitch_multiple = 64;
constexpr std::int64_t plane_alignment = 256;

/// The place in a block of each coefficient, in the order of the file: along the diagonals, to and fro.
constexpr auto zigzag = [] {
  std::array<std::uint8_t, block_size> places{};
  int next = 0;
  for (int diagonal = 0; diagonal < 15; ++diagonal) {
    for (int i = std::max(diagonal - 7, 0); i <= std::min(diagonal, 7); ++i) {
      places[next++] =
          static_cast<std::uint8_t>(diagonal % 2 == 1 ? 8 * i + diagonal - i : 8 * (diagonal - i) + i);
    }
  }
  return places;
}();

/// As in libjpeg: at a reduced scale, subsampled components are reduced less in place of being upsampled.
component_plane plane_for(const frame& parsed, const frame_component& part, int scale_down) {
  int shift_x = std::countr_zero(static_cast<unsigned>(parsed.max_h / part.h));
  int shift_y = std::countr_zero(static_cast<unsigned>(parsed.max_v / part.v));
  int side = 8 / scale_down;
  for (; side < 8 && shift_x > 0 && shift_y > 0; side *= 2) {
    --shift_x;
    --shift_y;
  }
  const auto width = static_cast<int>(divide_up(parsed.width, scale_down << shift_x));
  const auto height = static_cast<int>(divide_up(parsed.height, scale_down << shift_y));
  const auto pitch = static_cast<int>(
      divide_up(std::int64_t{side} * part.h * parsed.units_across(), pitch_multiple) * pitch_multiple);
  const bool interpolates = std::max(shift_x, shift_y) == 1 && scale_down < 8 && (shift_x == 0 || width > 2);
  return {{nullptr, pitch, width, height, shift_x, shift_y, interpolates}, side};
}

/// The first and the number of the blocks that hold the samples of some pixels, and the sample on either
/// side.
std::pair<std::uint32_t, std::uint32_t> blocks_under(std::int64_t first, std::int64_t count, int shift,
                                                     int samples, int side) {
  const std::int64_t low = std::max<std::int64_t>((first >> shift) - 1, 0) / side;
  const std::int64_t high = std::min<std::int64_t>(((first + count - 1) >> shift) + 1, samples - 1) / side;
  return {low, high - low + 1};
}

component_blocks blocks_of(const job& image, const frame_component& part, const component_plane& plane) {
  const frame& parsed = image.parsed;
  const image::region& window = image.task->window;
  component_blocks own{};
  const byte_span steps = parsed.quantizers[part.quantizer];
  for (std::size_t k = 0; k < block_size; ++k) {
    const int step = steps.size() == block_size ? steps[k] : steps[2 * k] << 8 | steps[2 * k + 1];
    own.steps[k] = step * block_size + zigzag[k];
  }
  own.plane = plane.first();
  own.pitch = plane.samples.pitch;
  own.side = plane.side;
  own.h = part.h;
  own.v = part.v;
  own.blocks_in_unit = parsed.blocks_in_unit();
  own.units_across = parsed.units_across();
  own.units = static_cast<std::uint32_t>(parsed.units());
  own.restart_units = static_cast<std::uint32_t>(parsed.units_in_interval());
  const sample_plane& samples = plane.samples;
  std::tie(own.left, own.across) =
      blocks_under(window.x, window.width, samples.shift_x, samples.width, plane.side);
  std::tie(own.top, own.count) =
      blocks_under(window.y, window.height, samples.shift_y, samples.height, plane.side);
  own.count *= own.across;
  return own;
}

}  // namespace

std::vector<image_planes> allocate_planes(std::span<const job* const> images, const decode_request& request,
                                          workspace& memory) {
  std::vector<image_planes> all(images.size());
  std::vector<std::int64_t> offsets;
  arena_layout layout;
  for (std::size_t i = 0; i < images.size(); ++i) {
    const frame& parsed = images[i]->parsed;
    all[i].image = images[i];
    all[i].made = target_of(*images[i], request, true);
    for (const frame_component& part : parsed.components) {
      const component_plane plane = plane_for(parsed, part, request.options.scale_down);
      const std::int64_t rows = std::int64_t{plane.side} * part.v * parsed.units_down();
      offsets.push_back(layout.add<std::uint8_t>(rows * plane.samples.pitch, plane_alignment));
      all[i].components.push_back(plane);
    }
  }
  const std::uint8_t* arena = memory.allocate(layout.size());
  auto offset = offsets.begin();
  for (image_planes& planes : all) {
    for (component_plane& plane : planes.components) plane.samples.first = arena + *offset++;
  }
  return all;
}

void decode_planes(std::span<const image_planes> images, const located_scans& scans, workspace& memory) {
  std::vector<std::size_t> firsts;
  firsts.reserve(images.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < images.size(); ++i) {
    firsts.push_back(std::exchange(count, count + (scans.scan_of(i) != nullptr ? images[i].needed() : 0)));
  }
  std::vector<component_blocks> components(count);
  for_ranges(std::ssize(images), 64, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) {
      int first_in_unit = 0;
      for (int c = 0; scans.scan_of(i) != nullptr && c < images[i].needed(); ++c) {
        const frame_component& part = images[i].image->parsed.components[c];
        component_blocks& own = components[firsts[i] + c] =
            blocks_of(*images[i].image, part, images[i].components[c]);
        own.data = scans.scan_of(i);
        own.ac_slot = scans.ac_slot(i, first_in_unit);
        own.first_in_unit = std::exchange(first_in_unit, first_in_unit + part.h * part.v);
      }
    }
  });
  std::vector<kernel::jpeg::team_task> tasks;
  for (std::size_t c = 0; c < count; ++c) add_tasks(tasks, c, 1);
  for (std::size_t c = 0; c < count; ++c)
    add_tasks(tasks, c, divide_up(components[c].count, decode_blocks::threads));
  const component_blocks* on_device = memory.upload(components);
  const kernel::jpeg::team_task* first = memory.upload(tasks);
  memory.run("jpeg dc", sum_dc{on_device}, first, count, sum_dc::shared_bytes);
  memory.run("jpeg blocks", decode_blocks{on_device}, first + count, tasks.size() - count,
             decode_blocks::shared_bytes);
}

}  // namespace ingot::detail::jpeg
