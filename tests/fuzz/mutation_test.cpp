// The fuzzer's targets on seeded damage, so that every build runs them.
#include "fuzz/target.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

std::string damaged(std::string bytes, std::minstd_rand& random) {
  for (auto edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    const std::size_t length = 1 + random() % 8;
    switch (random() % 5) {
      case 0: bytes[at] = static_cast<char>(random()); break;
      case 1: bytes[at] = bytes[random() % bytes.size()]; break;
      case 2: bytes.erase(at, length); break;
      case 3: bytes.insert(at, bytes.substr(random() % bytes.size(), length)); break;
      default: bytes.insert(at, std::to_string(std::uint64_t{1} << random() % 64));
    }
  }
  return bytes;
}

class Mutations : public testing::TestWithParam<std::size_t> {};

TEST_P(Mutations, AreReadOrRefused) {
  const fuzz::target target = fuzz::all_targets()[GetParam()];
  const ig::device_scope scope(ig::cpu);
  std::minstd_rand random(1);
  int refusals = 0;
  for (const std::string& seed : target.seeds()) {
    ASSERT_TRUE(target.read(seed)) << testing::PrintToString(seed);
    for (int trial = 0; trial < 200; ++trial) {
      const std::string bytes = damaged(seed, random);
      ASSERT_NO_THROW(refusals += target.read(bytes) ? 0 : 1) << testing::PrintToString(bytes);
    }
  }
  EXPECT_GT(refusals, 0);
}

INSTANTIATE_TEST_SUITE_P(, Mutations, testing::Range<std::size_t>(0, fuzz::all_targets().size()),
                         [](const auto& each) { return fuzz::all_targets()[each.param].name; });

}  // namespace
}  // namespace ingot_test
