#include "parallel/step.hpp"

#include "parallel/kernel/atomic.hpp"
#include "support/test.hpp"

// One text, which the host compiler reads as code and NVRTC as a string.
#define INGOT_CODE_AND_TEXT(name, ...) \
  __VA_ARGS__                          \
  constexpr const char* name =         \
      "#include \"parallel/kernel/atomic.hpp\"\n#include \"parallel/kernel/loop.hpp\"\n" #__VA_ARGS__;

// clang-format off
INGOT_CODE_AND_TEXT(tally_text,
namespace ingot::kernel {
template <class T>
struct tally {
  static constexpr const char* source = "parallel/kernel/atomic.hpp";
  T* totals;
  INGOT_FN void operator()(i64 i) const {
    atomic_add(totals, T{1});
    atomic_update(totals + 1, [i](T old) { return old < static_cast<T>(i) ? static_cast<T>(i) : old; });
    if constexpr (is_integer<T>) {
      atomic_min(totals + 2, static_cast<T>(i + 5));
      atomic_max(totals + 3, static_cast<T>(i + 5));
    }
  }
};
})
// clang-format on

namespace ingot_test {
namespace {

namespace detail = ig::detail;

DEVICE_SUITE(ParallelStep);

template <class T>
void expect_tallies() {
  using loop = ig::kernel::loop<ig::kernel::tally<T>>;
  constexpr std::int64_t count = 40'001;
  const ig::array totals = ig::asarray<T>({0, 0, 9, 9});
  detail::step call("tally", totals.device());
  const loop all{{call.write<T>(totals)}, count};
  if (call.on_gpu()) {
    detail::load<detail::fusion_backend>(detail::module_id::fusion_cuda)
        .launch(detail::current_queue(totals.device()), {tally_text, detail::entry_point_of<loop>()},
                {.blocks = 7}, &all);
  } else {
    call.for_each(count, all.body, 100);
  }
  const bool whole = std::is_integral_v<T>;
  EXPECT_TRUE(holds(totals, {count, count - 1, whole ? 5 : 9, whole ? count + 4 : 9}));
}

TEST_P(ParallelStep, AtomicsLoseNoUpdate) {
  expect_tallies<int>();
  expect_tallies<unsigned long>();
  expect_tallies<float>();
  expect_tallies<double>();
}

TEST(ParallelThreads, RangesCoverEachIndexOnce) {
  for (const std::int64_t count : {0, 1, 2, 17, 1000}) {
    std::vector<int> visits(count);
    detail::for_ranges(count, 1, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i) ++visits[i];
    });
    EXPECT_EQ(visits, std::vector<int>(count, 1));
  }
}

TEST(ParallelThreads, AnErrorReachesTheCaller) {
  EXPECT_THROW(detail::for_ranges(100, 1, [](std::int64_t, std::int64_t) { throw ig::value_error("a: b"); }),
               ig::value_error);
}

TEST(ParallelSource, ALoopCompilesForTheGpu) {
  if (detail::try_load_module(detail::module_id::fusion_cuda) == nullptr) {
    GTEST_SKIP() << "the fusion-cuda module is not built";
  }
  using ig::kernel::loop;
  using ig::kernel::tally;
  auto& backend = detail::load<detail::fusion_backend>(detail::module_id::fusion_cuda);
  for (const std::string& entry :
       {detail::entry_point_of<loop<tally<long>>>(), detail::entry_point_of<loop<tally<unsigned>>>(),
        detail::entry_point_of<loop<tally<double>>>()}) {
    EXPECT_TRUE(backend.compile({tally_text, entry}, 90).starts_with("\177ELF"));
  }
}

}  // namespace
}  // namespace ingot_test
