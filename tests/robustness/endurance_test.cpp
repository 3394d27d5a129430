#include <malloc.h>

#include <barrier>
#include <functional>

#include "support/test.hpp"

namespace ingot_test {
namespace {

/// Arrays, and whatever else is on the heap.
std::int64_t bytes_held() {
  const ig::memory_statistics pool = ig::memory_stats();
  return pool.bytes_in_use + pool.bytes_cached + static_cast<std::int64_t>(mallinfo2().uordblks);
}

/// Each holds a call and an answer that does not come from it. All threads share their inputs.
std::vector<std::pair<std::function<ig::array()>, ig::array>> mixed_calls() {
  constexpr std::int64_t n = 16;
  const ig::array ramp = ig::eval(ig::arange(n, ig::float64));
  const ig::array pending = ramp + 1;
  const ig::array twice = ig::eval(2 * ig::eye(n));
  const ig::array ones = ig::eval(ig::ones({n}));
  const ig::array backwards = ig::eval(ig::flip(ig::arange(n)));
  const ig::sparse::matrix diagonal = ig::sparse::diags(ramp);
  return {
      {[=] { return ig::sqrt(pending * pending); }, pending},
      {[=] { return ig::sum(ramp); }, ig::asarray(n * (n - 1) / 2)},
      {[=] { return ig::cumulative_sum(ones); }, pending},
      {[=] { return ig::sort(ig::flip(ramp)); }, ramp},
      {[=] { return ig::take(ramp, backwards, {.mode = ig::index_mode::clip}); }, backwards},
      {[=] { return ig::matmul(twice, ramp); }, 2 * ramp},
      {[=] { return ig::einsum("ii->i", twice); }, 2 * ones},
      {[=] { return ig::linalg::solve(twice, ramp); }, ramp / 2},
      {[=] { return ig::fft::fft(ones); }, n * (ramp == 0)},
      {[=] { return ig::matmul(diagonal, ones); }, ramp},
      {[=] { return ig::nn::softmax(ones); }, ones / n},
  };
}

DEVICE_SUITE(Endurance);

TEST_P(Endurance, EightStreamsMakeAMillionCallsInFlatMemory) {
  constexpr int threads = 8;
  constexpr int rounds = 10;
  constexpr int calls_in_a_round = 1'000'000 / threads / rounds;
  const auto calls = mixed_calls();
  std::vector<std::int64_t> held;
  held.reserve(rounds);
  const ig::device where = ig::default_device();
  std::barrier round_end(threads, [&]() noexcept {
    const ig::device_scope scope(where);
    held.push_back(bytes_held());
  });
  run_together(threads, [&](int thread) {
    const ig::stream_scope scope{ig::stream()};
    std::minstd_rand choice(thread + 1);
    ig::array worst = ig::eval(ig::zeros({16}));
    for (int round = 0; round < rounds; ++round) {
      for (int i = 0; i < calls_in_a_round; ++i) {
        const auto& [call, answer] = calls[choice() % calls.size()];
        worst += ig::abs(call() - answer);
      }
      EXPECT_LT(ig::max(worst).item<double>(), 1e-9) << "in round " << round;
      round_end.arrive_and_wait();
    }
  });
  // A leak of the least that malloc gives, in one kind of call, would be over 2 MB.
  EXPECT_LT(held.back() - held[1], 1 << 20);
}

TEST_P(Endurance, AHundredThousandStepsNeedAFixedSetOfKernels) {
  constexpr int cells = 64;
  constexpr double angle = std::numbers::pi / (cells - 1);
  const ig::array wave = ig::eval(ig::sin(angle * ig::arange(cells, ig::float64)));
  const ig::array heat = wave.copy();
  ig::array total = ig::zeros({});
  double height = 1;
  double expected_total = 0;
  const auto advance = [&](int steps) {
    for (int step = 0; step < steps; ++step) {
      const double dt = 0.01 / (1 + step % 17);
      const ig::array inside = heat(ig::slice(1, -1));
      heat(ig::slice(1, -1)) += dt * (heat(ig::slice(2, ig::none)) - 2 * inside + heat(ig::slice(-2)));
      total = total + dt * ig::max(heat);
      // The wave is an eigenvector of the stencil.
      height *= 1 - dt * (2 - 2 * std::cos(angle));
      expected_total += dt * height * std::sin(angle * cells / 2);
    }
  };
  advance(2000);
  const work_meter settled;
  advance(98'000);
  EXPECT_EQ(settled.new_kernels(), 0);
  EXPECT_LT(settled.peak_bytes(), 1 << 16);
  EXPECT_LT(ig::max(ig::abs(heat - height * wave)).item<double>(), 1e-11);
  EXPECT_NEAR(total.item<double>(), expected_total, 1e-8);
}

}  // namespace
}  // namespace ingot_test
