#include <latch>

#include "support/test.hpp"

namespace ingot_test {
namespace {

TEST(Device, NamesAreParsedAndPrinted) {
  EXPECT_EQ(ig::device("CPU"), ig::cpu);
  EXPECT_EQ(ig::to_string(ig::cpu), "cpu");
  for (const ig::device where : ig::devices()) EXPECT_EQ(ig::device(ig::to_string(where)), where);
  for (const char* name :
       {"", "tpu", "gpu:", "gpu:x", "gpu:-1", "gpu:0 ", "gpu:256", "gpu:99999999999999999999"}) {
    EXPECT_THROW(ig::device{name}, ig::error) << name;
  }
}

TEST(Device, AnAbsentGpuIsAnError) {
  const int absent = ig::gpu_count();
  EXPECT_FAILS(device, "", ig::gpu(absent));
  EXPECT_FAILS(device, "", ig::gpu(-1));
  EXPECT_FAILS(device, "", ig::device("gpu:" + std::to_string(absent)));
}

TEST(Device, EachIsListedAndDescribed) {
  const std::vector<ig::device> all = ig::devices();
  ASSERT_EQ(std::ssize(all), 1 + ig::gpu_count());
  EXPECT_EQ(all.front(), ig::cpu);
  for (const ig::device where : all) {
    const ig::device_properties facts = ig::properties(where);
    EXPECT_FALSE(facts.name.empty());
    EXPECT_FALSE(facts.architecture.empty());
    EXPECT_GT(facts.memory_bytes, 1 << 20);
    EXPECT_GT(facts.processors, 0);
  }
}

TEST(Modules, EachIsLoadedOrSaysWhyNot) {
  std::vector<std::string> loaded;
  for (const ig::module_status& module : ig::modules()) {
    EXPECT_FALSE(module.detail.empty()) << module.name;
    if (module.loaded) loaded.push_back(module.name);
  }
  EXPECT_EQ(std::ranges::count(loaded, "blas-cpu"), 1);
  if (ig::gpu_count() == 0) return;
  for (const char* name : {"core-cuda", "fusion-cuda", "blas-cuda"}) {
    EXPECT_EQ(std::ranges::count(loaded, name), 1) << name;
  }
}

GPU_SUITE(TwoDevices);

TEST_P(TwoDevices, GpuHasSeveralSpellings) {
  for (const char* name : {"gpu", "GPU:0", "cuda", "Cuda:0"}) EXPECT_EQ(ig::device(name), ig::gpu());
  EXPECT_EQ(ig::to_string(ig::gpu()), "gpu:0");
}

TEST_P(TwoDevices, ScopesNestAndBelongToOneThread) {
  {
    const ig::device_scope inner(ig::cpu);
    EXPECT_EQ(ig::ones({1}).device(), ig::cpu);
    std::latch entered(2);
    run_together(2, [&](int thread) {
      const ig::device_scope own(ig::devices()[thread]);
      entered.arrive_and_wait();
      EXPECT_EQ(ig::default_device(), ig::devices()[thread]);
    });
  }
  EXPECT_EQ(ig::ones({1}).device(), ig::gpu());
}

TEST_P(TwoDevices, ResultsStayOnTheirInputsDevice) {
  const ig::array x = ig::ones({2, 2}, ig::float32, ig::cpu);
  for (const ig::array& result : {x + 1, ig::sum(x), ig::zeros_like(x), ig::matmul(x, x), x.copy()}) {
    EXPECT_EQ(result.device(), ig::cpu);
  }
}

TEST_P(TwoDevices, MixingThemIsAnError) {
  ig::array here = ig::asarray({1.0, 2.0}, {}, ig::cpu);
  ig::array there = ig::asarray({3.0, 4.0});
  EXPECT_FAILS(device, "gpu:0", here + there);
  EXPECT_FAILS(device, "cpu", there + here(0));
  EXPECT_FAILS(device, "", ig::where(here > 1, there, 0));
  EXPECT_FAILS(device, "", here.assign(there));
  EXPECT_FAILS(device, "", there += here);
  EXPECT_FAILS(device, "matmul", ig::matmul(here, there));
  EXPECT_TRUE(holds(here, {1, 2}));
  EXPECT_TRUE(holds(there, {3, 4}));
}

TEST_P(TwoDevices, OneEvalTakesArraysOfBoth) {
  const ig::array here = ig::asarray({1, 2}, {}, ig::cpu) + 1;
  const ig::array there = ig::asarray({3, 4}) + 1;
  ig::eval(here, there);
  EXPECT_TRUE(holds(here, {2, 3}));
  EXPECT_TRUE(holds(there, {4, 5}));
}

}  // namespace
}  // namespace ingot_test
