#include "bench/harness/workload.hpp"
#include "examples/images/images.hpp"

namespace bench {
namespace {

/// From JPEG bytes in ordinary host memory to the five classes and their probabilities on the host.
figure time_images(int count, int least_side) {
  const images::classifier network = images::fitted_classifier(least_side);
  const auto files = images::draw_many(1200, count, least_side);
  const auto call = [&] {
    const ig::top_k_result best = network.top_five(files);
    const ig::array probabilities = best.values.to(ig::cpu);
    return best.indices.to(ig::cpu);
  };
  const auto check = [&](const ig::array& labels) {
    for (int i = 0; i < count; ++i) expect_near(at(labels, {i, 0}), i % images::classes, 0);
  };
  return measure({.call = call, .check = check});
}

const cases images_cases{
    {"E5", [] { return time_images(256, 320); }},
    {"E5.small", [] { return time_images(8, 320); }},
    {"E5.large", [] { return time_images(64, 1000); }},
};

}  // namespace
}  // namespace bench
