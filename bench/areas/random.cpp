#include <cmath>

#include "bench/harness/workload.hpp"

namespace bench {
namespace {

using ig::random::engine;
using ig::random::generator;

std::int64_t count() { return ig::default_device().is_gpu() ? 1 << 26 : 1 << 24; }

/// Times stored draws, and checks the mean and variance of the last of them.
figure stored(std::function<ig::array()> call, double mean, double variance) {
  const auto check = [=](const ig::array& result) {
    const auto tail = ig::reshape(result, {-1})(ig::slice(-(1 << 20), ig::none)).to_vector<double>();
    double first = 0;
    double second = 0;
    for (const double value : tail) {
      first += (value - mean) / std::sqrt(variance);
      second += (value - mean) * (value - mean) / variance;
    }
    expect_near(first / static_cast<double>(tail.size()), 0, 0.01);
    expect_near(second / static_cast<double>(tail.size()), 1, 0.03);
  };
  return measure({.reads = {}, .call = std::move(call), .check = check});
}

/// The same for whole numbers spread evenly below n.
figure stored_below(std::function<ig::array()> call, std::int64_t n) {
  const auto range = static_cast<double>(n);
  return stored(std::move(call), (range - 1) / 2, (range * range - 1) / 12);
}

figure integers(std::int64_t high, ig::dtype type) {
  return stored_below([=] { return draws().integers(0, high, {count()}, type); }, high);
}

figure poisson(double mean) {
  return stored([=] { return draws().poisson(mean, {count()}); }, mean, mean);
}

figure normals_of(engine kind) {
  generator rng(1, {.engine = kind});
  return stored([&] { return rng.normal({count()}, ig::float32); }, 0, 1);
}

figure sobol(std::int64_t dimensions) {
  ig::random::sobol points(dimensions, {.scramble = true});
  const auto from_the_start = [&] {
    points.set_offset(0);
    return points.uniform(count() / dimensions);
  };
  return stored(from_the_start, 0.5, 1.0 / 12);
}

const cases random{
    {"A6", [] { return stored([] { return draws().normal({1 << 27}, ig::float32); }, 0, 1); }},
    {"shapes.draw.uniform",
     [] { return stored([] { return draws().uniform({count()}, ig::float32); }, 0.5, 1.0 / 12); }},
    {"shapes.draw.normal", [] { return normals_of(engine::philox); }},
    {"shapes.draw.normal64", [] { return stored([] { return draws().normal({count()}); }, 0, 1); }},
    {"shapes.draw.xorwow", [] { return normals_of(engine::xorwow); }},
    {"shapes.draw.exponential",
     [] { return stored([] { return draws().exponential(1, {count()}, ig::float32); }, 1, 1); }},
    {"shapes.draw.int32", [] { return integers(1000, ig::int32); }},
    {"shapes.draw.int64", [] { return integers(1'000'000'000'000, ig::int64); }},
    {"shapes.draw.bernoulli",
     [] { return stored([] { return draws().bernoulli(0.3, {count()}); }, 0.3, 0.21); }},
    {"shapes.draw.poisson4", [] { return poisson(4); }},
    {"shapes.draw.poisson100", [] { return poisson(100); }},
    {"shapes.draw.permutation",
     [] { return stored_below([] { return draws().permutation(count() / 4); }, count() / 4); }},
    {"shapes.draw.sobol2", [] { return sobol(2); }},
    {"shapes.draw.sobol128", [] { return sobol(128); }},
};

}  // namespace
}  // namespace bench
