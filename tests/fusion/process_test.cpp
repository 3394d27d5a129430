#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace fs = std::filesystem;

std::string output_of(const char* scenario, const std::vector<std::string>& settings) {
  const program_result run = run_probe(scenario, settings);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_NE(run.out, "");
  return run.out;
}

TEST(ProcessCpu, TheBitsDoNotDependOnTheThreadCount) {
  for (const char* scenario : {"exact-work", "rounded-work"}) {
    const std::string alone = output_of(scenario, {"INGOT_DEVICE=cpu", "OMP_NUM_THREADS=1"});
    for (const char* threads : {"OMP_NUM_THREADS=2", "OMP_NUM_THREADS=7"}) {
      EXPECT_EQ(output_of(scenario, {"INGOT_DEVICE=cpu", threads}), alone) << scenario << ", " << threads;
    }
  }
}

DEVICE_SUITE(ProcessExactWork);

TEST_P(ProcessExactWork, UniformsAndArithmeticMatchTheBaselineCpuUnfused) {
  EXPECT_EQ(output_of("exact-work", {}),
            output_of("exact-work", {"INGOT_DEVICE=cpu", "INGOT_CPU_ISA=baseline", "INGOT_FUSION=0"}));
}

GPU_SUITE(ProcessKernelCache);

constexpr std::string_view compiled = "2 3 4\ncompiled 1, from disk 0\n";
constexpr std::string_view from_disk = "2 3 4\ncompiled 0, from disk 1\n";

std::string run_with_cache(const fs::path& cache) {
  return output_of("count-kernels", {"INGOT_CACHE_DIR=" + cache.string()});
}

std::vector<fs::path> files_in(const fs::path& cache) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(cache)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

TEST_P(ProcessKernelCache, ADamagedFileIsCompiledAgain) {
  const scratch_directory cache;
  EXPECT_EQ(run_with_cache(cache.path()), compiled);
  const std::vector<fs::path> files = files_in(cache.path());
  ASSERT_EQ(files.size(), 1U);
  EXPECT_EQ(files[0].extension(), ".kernel");

  fs::resize_file(files[0], fs::file_size(files[0]) / 2);
  EXPECT_EQ(run_with_cache(cache.path()), compiled);

  std::string bytes = read_file(files[0]);
  bytes[bytes.size() / 2] ^= 1;
  std::ofstream(files[0], std::ios::binary) << bytes;
  EXPECT_EQ(run_with_cache(cache.path()), compiled);
  EXPECT_EQ(run_with_cache(cache.path()), from_disk);
}

TEST_P(ProcessKernelCache, SeveralProcessesFillItAtOnce) {
  const scratch_directory scratch;
  const fs::path cache = scratch.path() / "not" / "yet made";
  run_together(3, [&](int) {
    const std::string output = run_with_cache(cache);
    EXPECT_TRUE(output == compiled || output == from_disk) << output;
  });
  EXPECT_EQ(files_in(cache).size(), 1U);
  EXPECT_EQ(run_with_cache(cache), from_disk);
}

TEST_P(ProcessKernelCache, AnUnusableDirectoryOnlyCostsTheCompile) {
  const scratch_directory scratch;
  std::ofstream(scratch.path() / "file") << "not a directory";
  EXPECT_EQ(run_with_cache(scratch.path() / "file" / "cache"), compiled);
}

}  // namespace
}  // namespace ingot_test
