#include <cmath>

#include "../picture.hpp"
#include "../program.hpp"
#include "cavity.hpp"

namespace {

namespace ig = ingot;

constexpr int cells = 64;

struct sample {
  /// In 128ths of the side.
  int position;
  double velocity;
};

// U. Ghia, K. N. Ghia and C. T. Shin, J. Comput. Phys. 48 (1982), 387-411, tables I and II, for Re = 100.
const std::vector<sample> published_u{{7, -0.03717},  {8, -0.04192},  {9, -0.04775},  {13, -0.06434},
                                      {22, -0.10150}, {36, -0.15662}, {58, -0.21090}, {64, -0.20581},
                                      {79, -0.13641}, {94, 0.00332},  {109, 0.23151}, {122, 0.68717},
                                      {123, 0.73722}, {124, 0.78871}, {125, 0.84123}};
const std::vector<sample> published_v{{8, 0.09233},    {9, 0.10091},    {10, 0.10890},   {12, 0.12317},
                                      {20, 0.16077},   {29, 0.17507},   {30, 0.17527},   {64, 0.05454},
                                      {103, -0.24533}, {110, -0.22445}, {116, -0.16914}, {121, -0.10313},
                                      {122, -0.08864}, {123, -0.07391}, {124, -0.05906}};

/// The line starts and ends with a mirror value.
double greatest_difference(const ig::array& centre_line, const std::vector<sample>& published) {
  const std::vector<double> line = centre_line.to_vector<double>();
  double greatest = 0;
  for (const auto& [position, velocity] : published) {
    const double place = position * cells / 128.0 + 0.5;
    const auto below = static_cast<int>(place);
    greatest =
        std::max(greatest, std::abs(std::lerp(line[below], line[below + 1], place - below) - velocity));
  }
  return greatest;
}

/// The speed in colour, under streamlines.
ig::array picture_of(const example::cavity& flow) {
  const auto enlarged = [](const ig::array& field) {
    return ig::image::resize(ig::flip(field, 0)(ig::ellipsis, ig::newaxis).astype(ig::float32), {512, 512},
                             {.method = ig::image::interpolation::bicubic});
  };
  const ig::array u = flow.u(ig::slice(1, -1));
  const ig::array v = flow.v(ig::slice(), ig::slice(1, -1));
  const ig::array stream = enlarged(ig::cumulative_sum(u, {.axis = 0, .include_initial = true}) / cells);
  const ig::array band = ig::floor(40 * ig::sqrt(ig::abs(stream)));
  const ig::array on_line = (band != ig::roll(band, {1}, 0)) | (band != ig::roll(band, {1}, 1));
  const ig::array speed = ig::hypot(enlarged(u), enlarged(v))(ig::ellipsis, 0);
  return ig::where(on_line, 255, example::colours(ig::sqrt(speed), 0, 1));
}

bool simulate(const example::paths& paths) {
  example::cavity flow(cells, 100);
  const auto kernels = [] { return ig::counters().kernels_compiled + ig::counters().kernels_from_disk; };
  const auto steps = static_cast<int>(16 / flow.dt);
  int cycles = flow.step();
  const auto kernels_at_first = kernels();
  for (int step = 1; step < steps; ++step) cycles += flow.step();
  // One more is for a step that needs no cycle.
  const bool has_settled = kernels() <= kernels_at_first + 1;

  const auto outflow = ig::max(ig::abs(example::cavity::outflow(flow.u, flow.v))).item<double>();
  const double u_error = greatest_difference(flow.u(ig::slice(), cells / 2), published_u);
  const double v_error = greatest_difference(flow.v(cells / 2), published_v);
  std::printf("%d steps on %d x %d cells took %d multigrid cycles; the divergence is at most %.1e.\n", steps,
              cells, cells, cycles, outflow * cells);
  std::printf("The centre lines differ from Ghia, Ghia and Shin's by at most %.4f in u and %.4f in v.\n",
              u_error, v_error);
  if (!paths.empty()) example::write_picture(paths[0], picture_of(flow));
  return has_settled && outflow < 1e-7 && u_error < 0.01 && v_error < 0.01;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(
      argc, argv,
      "Usage: ingot_example_cavity [PICTURE.jpg]\n"
      "Runs the flow in a lid-driven cavity at Re = 100 until it is steady, and compares it with\n"
      "published velocities. The picture shows its speed and streamlines.",
      simulate);
}
