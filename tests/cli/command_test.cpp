// The `ingot` program, run as a user runs it.
#include "support/test.hpp"

namespace ingot_test {
namespace {

testing::AssertionResult holds(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

TEST(Command, PrintsItsVersion) {
  const program_result run = run_program("ingot", {"--version"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, std::string("ingot ") + ingot::version() + "\n");
}

TEST(Command, HelpNamesTheSubcommandsAndEachHasItsOwn) {
  const program_result run = run_program("ingot", {"--help"});
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(holds(run.out, "exit status"));
  for (const std::string name : {"info", "demo", "solve", "image"}) {
    EXPECT_TRUE(holds(run.out, "  " + name + " "));
    const program_result own = run_program("ingot", {name, "--help"});
    EXPECT_EQ(own.status, 0);
    EXPECT_TRUE(holds(own.out, "ingot " + name + " [OPTIONS]"));
    if (name != "info") {
      EXPECT_TRUE(holds(own.out, "Examples:\n  ingot " + name));
    }
  }
}

TEST(Command, BadArgumentsGiveStatusTwoAndSayWhich) {
  const std::vector<std::vector<std::string>> mistakes = {
      {}, {"nonsense"}, {"info", "--nonsense"}, {"demo", "nonsense"}, {"demo", "--device"}};
  for (const auto& arguments : mistakes) {
    const program_result run = run_program("ingot", arguments);
    EXPECT_EQ(run.status, 2) << run.err;
    EXPECT_EQ(run.out, "");
    EXPECT_TRUE(holds(run.err, arguments.empty() ? "Usage" : arguments.back()));
  }
}

TEST(Command, InfoListsEveryDeviceAndModule) {
  const program_result run = run_program("ingot", {"info"});
  EXPECT_EQ(run.status, 0) << run.err;
  for (const ingot::device where : ingot::devices())
    EXPECT_TRUE(holds(run.out, ingot::properties(where).name));
  const std::vector<ingot::module_status> modules = ingot::modules();
  ASSERT_FALSE(modules.empty());
  for (const ingot::module_status& status : modules) {
    EXPECT_TRUE(holds(run.out, status.name));
    if (!status.loaded) {
      EXPECT_TRUE(holds(run.out, "missing  " + status.detail));
    }
  }
}

TEST(Command, InfoExplainsAMissingGpuAndABadDefault) {
  const program_result run =
      run_program("ingot", {"info"}, {"CUDA_VISIBLE_DEVICES=-1", "INGOT_DEVICE=abacus"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(holds(run.out, "no GPU"));
  EXPECT_TRUE(holds(run.out, "abacus"));
  EXPECT_TRUE(holds(run.out, "Modules"));
}

TEST(Command, AnAbsentDeviceIsOneLineOfError) {
  for (const std::string name : {"gpu:99", "abacus", "{}", ""}) {
    const program_result run = run_program("ingot", {"demo", "--device", name});
    EXPECT_EQ(run.status, 1) << name;
    EXPECT_EQ(run.out, "");
    EXPECT_TRUE(run.err.starts_with("ingot: ")) << run.err;
    EXPECT_EQ(std::count(run.err.begin(), run.err.end(), '\n'), 1) << run.err;
  }
}

DEVICE_SUITE(CommandDemo);

TEST_P(CommandDemo, PassesItsChecksOnTheDeviceNamed) {
  const program_result run = run_program("ingot", {"demo", "--device", GetParam()}, {"INGOT_DEVICE=cpu"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_TRUE(holds(run.out, " on " + to_string(ingot::default_device()) + ": "));
  EXPECT_TRUE(holds(run.out, "GB/s"));
  EXPECT_TRUE(holds(run.out, "standard errors"));
  EXPECT_FALSE(holds(run.out, "FAILED")) << run.out;
}

}  // namespace
}  // namespace ingot_test
