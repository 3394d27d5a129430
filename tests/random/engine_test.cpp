#include "core/module.hpp"
#include "statistics.hpp"

namespace ingot_test {
namespace {

using ig::random::engine;
using ig::random::generator;

constexpr engine curand_engines[] = {engine::xorwow, engine::mrg32k3a, engine::mtgp32};

bool has_curand() { return ig::detail::try_load_module(ig::detail::module_id::random_curand) != nullptr; }

class Engines : public device_test {
 protected:
  void SetUp() override {
    if (!has_curand()) GTEST_SKIP() << "the random-curand module is not built";
    device_test::SetUp();
  }
};
INSTANTIATE_TEST_SUITE_P(, Engines, testing::Values("cpu", "gpu"), device_label);

TEST_P(Engines, XorwowIsMarsagliasRecurrence) {
  // Seeded as in curand_init. cuRAND interleaves 4096 subsequences, of which this is the first.
  constexpr std::uint64_t seed = 0x1'0000'0002;
  const std::uint32_t a = (2 ^ 0xAAD26B49U) * 1099087573U;
  const std::uint32_t b = (1 ^ 0xF7DCEFDDU) * 2591861531U;
  std::array<std::uint32_t, 5> v = {123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a};
  std::uint32_t weyl = 6615241 + a + b;
  std::vector<std::uint32_t> expected;
  while (expected.size() < 10) {
    const std::uint32_t t = v[0] ^ v[0] >> 2;
    v = {v[1], v[2], v[3], v[4], v[4] ^ v[4] << 4 ^ t ^ t << 1};
    weyl += 362437;
    expected.push_back(v[4] + weyl);
  }
  const ig::array words = generator(seed, {.engine = engine::xorwow}).bits({10, 4096});
  EXPECT_EQ(words(ig::slice(), 0).to_vector<std::uint32_t>(), expected);
}

TEST_P(Engines, ServeEveryDistribution) {
  for (const engine kind : curand_engines) {
    SCOPED_TRACE(static_cast<int>(kind));
    generator rng(51, {.engine = kind});
    EXPECT_TRUE(follows(rng.uniform({30001}), [](double x) { return x; }));
    EXPECT_TRUE(follows(rng.normal({30001}, ig::float32), normal_cdf));
    EXPECT_TRUE(follows(rng.lognormal(0, 1, {30001}), [](double x) { return normal_cdf(std::log(x)); }));
    EXPECT_TRUE(follows(rng.exponential(1, {30001}), [](double x) { return -std::expm1(-x); }));
    EXPECT_TRUE(occur_with(rng.integers(0, 37, {30001}), even_chances(37)));
    EXPECT_TRUE(occur_with(rng.poisson(20, {30001}), poisson_chances(20, 0, 70)));
    EXPECT_EQ(rng.normal({0, 3}).shape(), ig::dims({0, 3}));
  }
}

TEST_P(Engines, AreOneStreamWhateverTheDeviceOffsetOrCache) {
  for (const engine kind : curand_engines) {
    SCOPED_TRACE(static_cast<int>(kind));
    const ig::array whole = generator(7, {.engine = kind}).bits({1500000}, ig::uint32, ig::cpu);
    generator rng(7, {.engine = kind});
    const auto continues_at = [&](generator& source, int first, int count) {
      return matches(source.bits({count}), whole(ig::slice(first, first + count)));
    };
    EXPECT_TRUE(continues_at(rng, 0, 5));
    EXPECT_TRUE(continues_at(rng, 8, 100001));
    generator copy = rng;
    EXPECT_TRUE(continues_at(rng, 100012, 20000));
    EXPECT_TRUE(continues_at(copy, 100012, 100));
    rng.set_offset(370000);
    EXPECT_TRUE(continues_at(rng, 1480000, 1000));
    ig::clear_caches();
    EXPECT_TRUE(continues_at(rng, 1481000, 1000));
  }
}

TEST_P(Engines, DifferFromEachOtherAndBySeed) {
  std::vector<std::uint64_t> firsts;
  for (const engine kind : {engine::philox, engine::xorwow, engine::mrg32k3a, engine::mtgp32}) {
    for (const int seed : {1, 2}) {
      firsts.push_back(generator(seed, {.engine = kind}).bits({}, ig::uint64).item<std::uint64_t>());
    }
  }
  std::ranges::sort(firsts);
  EXPECT_EQ(std::ranges::adjacent_find(firsts), firsts.end());
}

TEST_P(Engines, ContinueOnAnotherStream) {
  const ig::array expected = generator(8, {.engine = engine::xorwow}).bits({20, 4096}, ig::uint32, ig::cpu);
  generator rng(8, {.engine = engine::xorwow});
  for (int row = 0; row < 20; row += 2) {
    keep_stream_busy();
    const ig::array first = rng.bits({4096});
    const ig::stream other;
    const ig::stream_scope scope(other);
    EXPECT_TRUE(matches(rng.bits({4096}), expected(row + 1)));
    EXPECT_TRUE(matches(first, expected(row)));
  }
}

TEST_P(Engines, ThreadsWithOneSeedEachGetItsStream) {
  const auto twice = [] {
    generator rng(9, {.engine = engine::mtgp32});
    rng.bits({1000});
    return rng.bits({1000});
  };
  const host_array expected = download(twice());
  run_together(4, [&](int /*thread*/) { EXPECT_TRUE(matches(twice(), expected)); });
}

TEST_P(Engines, RefuseWhatCuRANDLacks) {
  EXPECT_FAILS(value, "substreams", generator(1, {.substream = 1, .engine = engine::xorwow}));
  generator far(1, {.offset = std::uint64_t{1} << 40, .engine = engine::mtgp32});
  EXPECT_FAILS(value, "cannot jump", far.bits({1}));
  generator past(1, {.offset = std::uint64_t{1} << 62, .engine = engine::xorwow});
  EXPECT_FAILS(value, "2^60", past.bits({1}));
  EXPECT_FAILS(value, "use Philox", ig::record([] { generator(1, {.engine = engine::xorwow}).bits({1}); }));
}

TEST(MissingEngines, SayWhatToInstall) {
  if (has_curand()) GTEST_SKIP() << "the random-curand module is built";
  EXPECT_FAILS(module, "cuRAND", generator(1, {.engine = engine::xorwow}));
}

}  // namespace
}  // namespace ingot_test
