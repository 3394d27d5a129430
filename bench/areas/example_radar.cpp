#include <algorithm>

#include "bench/harness/workload.hpp"
#include "examples/radar/radar.hpp"

namespace bench {
namespace {

constexpr int target_count = 48;

/// Spread over range, speed and angle, clear of the ground's echo, and 26 dB above the noise once summed.
std::vector<radar::echo> targets_for(const ig::dims& shape) {
  std::vector<radar::echo> targets;
  targets.reserve(target_count);
  for (int i = 0; i < target_count; ++i) {
    targets.push_back({(i + 0.7) * static_cast<double>(shape[2] - radar::pulse_length) / (target_count + 1),
                       (0.05 + 0.4 * std::fmod(0.618 * i, 1)) * (i % 2 == 0 ? 1 : -1),
                       1.7 * std::fmod(0.414 * i, 1) - 0.85,
                       6.25 / static_cast<double>(shape[0] * shape[1])});
  }
  return targets;
}

/// From samples on the device to the list of detections on the host.
figure time_radar(const ig::dims& shape) {
  const std::vector<radar::echo> targets = targets_for(shape);
  const ig::array received = ig::eval(radar::simulate(shape, targets));
  const radar::receiver receiver(shape);
  std::vector<radar::echo> found;
  const ig::array nothing = ig::asarray(std::int64_t{0}, {}, ig::cpu);
  const auto check = [&](const ig::array&) {
    for (const radar::echo& target : targets)
      expect_near(std::ranges::any_of(found, [&](auto each) { return agree(each, target, shape); }), 1, 0);
    expect_near(static_cast<double>(found.size()), target_count, 0.1);
  };
  return measure(
      {.call = [&] { return found = receiver.detect(receiver.focus(received)), nothing; }, .check = check});
}

const cases radar_cases{
    {"E1",
     [] {
       return time_radar({16, 512, 4096});
     }},
    {"E1.small",
     [] {
       return time_radar({8, 128, 2048});
     }},
    {"E1.odd",
     [] {
       return time_radar({24, 300, 6000});
     }},
};

}  // namespace
}  // namespace bench
