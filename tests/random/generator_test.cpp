#include "support/test.hpp"

namespace ingot_test {
namespace {

using block = std::array<std::uint32_t, 4>;

/// Philox4x32-10, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
block philox(std::uint64_t seed, std::uint64_t substream, std::uint64_t position) {
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  block x = {low(position), low(position >> 32), low(substream), low(substream >> 32)};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * x[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * x[2];
    x = {low(second >> 32) ^ x[1] ^ (low(seed) + round * 0x9E3779B9), low(second),
         low(first >> 32) ^ x[3] ^ (low(seed >> 32) + round * 0xBB67AE85), low(first)};
  }
  return x;
}

std::vector<std::uint32_t> philox_words(std::uint64_t seed, ig::random::generator_options options,
                                        std::size_t count) {
  std::vector<std::uint32_t> words;
  while (words.size() < count) {
    for (const std::uint32_t word : philox(seed, options.substream, options.offset++)) words.push_back(word);
  }
  words.resize(count);
  return words;
}

using draw = ig::array (ig::random::generator::*)(const ig::dims&, ig::dtype, ig::device);

/// Each way of spending the bits of a block.
constexpr draw bits = &ig::random::generator::bits;
constexpr draw uniform = &ig::random::generator::uniform;
constexpr draw normal = &ig::random::generator::normal;
constexpr std::pair<draw, ig::dtype> draws[] = {{bits, ig::uint32},
                                                {uniform, ig::float16},
                                                {uniform, ig::float64},
                                                {normal, ig::float32},
                                                {normal, ig::float64}};

ig::array first_draw(const std::pair<draw, ig::dtype>& kind, const ig::dims& shape,
                     ig::device where = ig::default_device()) {
  ig::random::generator rng(5);
  return (rng.*kind.first)(shape, kind.second, where);
}

DEVICE_SUITE(Philox);

TEST_P(Philox, GivesThePublishedAnswers) {
  const auto path = test_data("random/philox4x32_10_kat.txt");
  if (!path) GTEST_SKIP() << "INGOT_TEST_DATA is not set";
  std::istringstream file(read_file(*path));
  int rows = 0;
  for (std::string name, rounds; file >> name >> rounds; ++rows) {
    std::array<std::uint64_t, 10> words{};
    for (std::uint64_t& word : words) file >> std::hex >> word;
    const auto joined = [&](int at) { return words[at] | words[at + 1] << 32; };
    const std::vector<std::uint64_t> expected(words.begin() + 6, words.end());
    ig::random::generator rng(joined(4), {.substream = joined(2), .offset = joined(0)});
    EXPECT_EQ(rng.bits({4}).to_vector<std::uint64_t>(), expected);
    EXPECT_TRUE(std::ranges::equal(philox(joined(4), joined(2), joined(0)), expected));
  }
  EXPECT_EQ(rows, 3);
}

TEST_P(Philox, BitsArePhiloxAtAnyLength) {
  constexpr std::uint64_t seed = 0x0123'4567'89AB'CDEF;
  // The block counter carries into its upper word.
  const ig::random::generator_options options{.substream = 0xFEDC'BA98'7654'3210, .offset = 0xFFFF'FFFE};
  for (const std::size_t count : {0, 1, 3, 4, 5, 1023, 200003}) {
    const ig::array bits = ig::random::generator(seed, options).bits({count});
    EXPECT_TRUE(bits.to_vector<std::uint32_t>() == philox_words(seed, options, count)) << count;
  }
}

TEST_P(Philox, WideBitsJoinTwoWords) {
  const std::vector<std::uint32_t> words = philox_words(3, {}, 14);
  const auto joined = [&](std::int64_t i) { return words[2 * i] | std::uint64_t{words[2 * i + 1]} << 32; };
  EXPECT_TRUE(matches(ig::random::generator(3).bits({7}, ig::uint64), tabulate(ig::uint64, {7}, joined)));
}

TEST_P(Philox, UniformFloatsAreTheTop24Bits) {
  const std::vector<std::uint32_t> words = philox_words(3, {}, 10007);
  const host_array expected =
      tabulate(ig::float32, {10007}, [&](std::int64_t i) { return (words[i] >> 8) * 0x1p-24; });
  EXPECT_TRUE(matches(ig::random::generator(3).uniform({10007}, ig::float32), expected));
}

TEST_P(Philox, EachDrawStartsOnAFreshBlockAndKeepsItsOffset) {
  ig::random::generator rng(9);
  const ig::array first = rng.bits({5});
  EXPECT_EQ(rng.offset(), 2U);
  rng.bits({0});
  EXPECT_EQ(rng.offset(), 2U);
  const ig::array second = rng.bits({4});
  rng.set_offset(1);
  const ig::array again = rng.bits({8});
  EXPECT_EQ(again.to_vector<std::uint32_t>(), philox_words(9, {.offset = 1}, 8));
  EXPECT_EQ(second.to_vector<std::uint32_t>(), philox_words(9, {.offset = 2}, 4));
  EXPECT_EQ(first.to_vector<std::uint32_t>(), philox_words(9, {}, 5));
}

TEST_P(Philox, DrawsInTurnContinueOneStream) {
  for (const auto& kind : draws) {
    ig::random::generator rng(5);
    (rng.*kind.first)({16}, kind.second, ig::default_device());
    EXPECT_TRUE(matches((rng.*kind.first)({16}, kind.second, ig::default_device()),
                        ig::eval(first_draw(kind, {32}))(ig::slice(16, 32))));
  }
}

TEST_P(Philox, ValuesDependOnTheIndexAndNotTheShape) {
  for (const auto& kind : draws) {
    const ig::array stream = ig::eval(first_draw(kind, {70000}));
    for (const ig::dims& shape : {ig::dims{}, ig::dims{5}, ig::dims{3, 7, 11}, ig::dims{1001, 3}}) {
      const ig::array start = stream(ig::slice(element_count(shape)));
      EXPECT_TRUE(matches(first_draw(kind, shape), ig::reshape(start, shape)));
    }
  }
}

TEST_P(Philox, FusedDrawsAreTheStoredOnes) {
  ig::array (*const uses[])(const ig::array&) = {
      [](const ig::array& x) { return x * x + x; },
      [](const ig::array& x) { return ig::transpose(x) + 1; },
      [](const ig::array& x) { return x(ig::slice(3, {}, 2), ig::slice({}, 1, -3)) + 1; },
      [](const ig::array& x) { return x(1) + x; },
      [](const ig::array& x) { return ig::reshape(x, {-1})(ig::slice(1, {})) + 1; },
      [](const ig::array& x) { return ig::max(x, {.axis = 0}); },
      [](const ig::array& x) { return ig::argmin(x, {.axis = 1}); },
      [](const ig::array& x) {
        return ig::transpose(ig::empty({35, 37}, x.dtype())).assign(x);
      }};
  for (const auto& kind : draws) {
    const ig::array stored = ig::eval(first_draw(kind, {37, 35}));
    for (const auto& use : uses) {
      EXPECT_TRUE(matches(use(first_draw(kind, {37, 35})), use(stored))) << "use " << &use - uses;
    }
  }
}

TEST_P(Philox, DrawsOfSeveralKindsShareAKernel) {
  const auto combined = [](ig::array (*settle)(ig::array)) {
    ig::random::generator rng(2);
    ig::array total = settle(rng.normal({1001}, ig::float32));
    total = total - settle(rng.normal({1001}, ig::float32));
    return total * settle(rng.uniform({1001}, ig::float64));
  };
  const work_meter meter;
  const ig::array fused = ig::eval(combined([](ig::array x) { return x; }));
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_TRUE(matches(fused, combined([](ig::array x) { return ig::eval(x); })));
}

TEST_P(Philox, ARefusedDrawUsesNoBits) {
  ig::random::generator rng(1);
  EXPECT_FAILS(type, "int32", rng.uniform({4}, ig::int32));
  EXPECT_FAILS(type, "complex64", rng.normal({4}, ig::complex64));
  EXPECT_FAILS(type, "float32", rng.bits({4}, ig::float32));
  EXPECT_FAILS(shape, "-4", rng.normal({-4}));
  EXPECT_EQ(rng.offset(), 0U);
}

GPU_SUITE(PhiloxOnBothDevices);

TEST_P(PhiloxOnBothDevices, GivesTheSameDraws) {
  for (const auto& kind : draws) {
    EXPECT_TRUE(matches(first_draw(kind, {100003}), first_draw(kind, {100003}, ig::cpu)));
  }
}

}  // namespace
}  // namespace ingot_test
