#include "../picture.hpp"
#include "../program.hpp"
#include "radar.hpp"

namespace {

namespace ig = ingot;

constexpr const char* help = R"(Usage: ingot_example_radar [PICTURE.jpg]

Simulates a pulse-Doppler radar with 8 antennas, and finds six targets that are far below the noise.
Each must be found at its range, speed and angle, with at most one false alarm.
The picture has range across and speed down.)";

// Samples at 5 MHz, a wavelength of 3 cm, and 4000 pulses a second.
constexpr double kilometres_per_sample = 0.03;
constexpr double speed_per_cycle = 4000 * 0.03 / 2;

bool find_targets(const example::paths& paths) {
  const ig::dims shape{8, 128, 1024};
  const std::vector<radar::echo> targets = {{120, 0.11, -0.5, 0.02},     {300.4, -0.27, 0.1, 0.004},
                                            {302, 0.35, 0.8, 0.003},     {515.7, -0.06, -0.83, 0.01},
                                            {700.2, 0.203, 0.37, 0.002}, {860, -0.43, -0.2, 0.006}};
  const radar::receiver receiver(shape);
  const ig::array echoes = receiver.focus(radar::simulate(shape, targets));
  std::vector<radar::echo> missed = targets;
  int false_alarms = 0;
  std::puts("range (km)  speed (m/s)  angle (degrees)  above background (dB)");
  for (const radar::echo& found : receiver.detect(echoes)) {
    const bool is_target =
        std::erase_if(missed, [&](auto target) { return agree(found, target, shape); }) > 0;
    false_alarms += is_target ? 0 : 1;
    std::printf("%10.2f %12.1f %16.1f %22.1f%s\n", found.range * kilometres_per_sample,
                found.doppler * speed_per_cycle, std::asin(found.direction) * 360 / radar::turn,
                10 * std::log10(found.strength), is_target ? "" : "  false alarm");
  }
  std::printf("%zu of %zu targets missed, %d false alarms\n", missed.size(), targets.size(), false_alarms);

  if (!paths.empty()) {
    // The last ranges have wrapped round, and a target one sample wide would be hard to see.
    const ig::array map =
        ig::fft::fftshift(receiver.power(echoes), 0)(ig::slice(), ig::slice(-radar::pulse_length));
    const ig::array wider = ig::nn::max_pool(map(ig::newaxis, ig::newaxis), {1, 5}, {.stride = 1})(0, 0);
    const ig::array decibels = 10 * ig::log10(ig::image::resize(wider, {384, 896}) / ig::median(map));
    example::write_picture(paths[0], example::colours(decibels, 0, 18));
  }
  return missed.empty() && false_alarms <= 1;
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, help, find_targets); }
