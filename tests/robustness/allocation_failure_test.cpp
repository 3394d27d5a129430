// Makes each allocation of each public function fail in turn.
#include <atomic>

#include "core/allocation_veto.hpp"
#include "robustness/larger_probes.hpp"

namespace ingot_test::support {
namespace {

/// While one lives, an allocation of that number fails, and so do all later ones if the shortage lasts.
class shortage {
 public:
  shortage(std::int64_t first_refused, bool lasts) {
    left = first_refused;
    is_lasting = lasts;
    ig::detail::set_allocation_veto([] {
      const std::int64_t before = left--;
      return before == 0 || (before < 0 && is_lasting);
    });
  }
  shortage(const shortage&) = delete;
  shortage& operator=(const shortage&) = delete;
  ~shortage() { ig::detail::set_allocation_veto(nullptr); }

  static bool was_reached() { return left < 0; }

 private:
  static inline std::atomic<std::int64_t> left;
  static inline std::atomic<bool> is_lasting;
};

std::int64_t bytes_held() {
  ig::clear_caches();
  return ig::memory_stats().bytes_in_use + ig::memory_stats(ig::cpu).bytes_in_use;
}

operands accepted_by(const probe& function) {
  for (const ig::dtype type : {ig::float32, ig::int32, ig::uint8, ig::uint32, ig::boolean}) {
    operands given = operands_of(type);
    if (ig::attempt([&] { return function.call(given); })) return given;
  }
  return operands_of(ig::complex64);
}

void fail_each_allocation(const probe& function, bool lasts) {
  const operands given = accepted_by(function);
  const host_array expected = download(function.call(given));
  const std::int64_t before = bytes_held();
  std::int64_t refused = 0;
  do {
    const auto result = [&] {
      const shortage scope(refused, lasts);
      return ig::attempt([&] { return ig::eval(function.call(given)); });
    }();
    // A call may make do without what it was refused, but its answer must then be right.
    if (result) {
      ASSERT_TRUE(roughly_matches(download(result.value()), expected)) << "allocation " << refused;
    } else {
      ASSERT_TRUE(shortage::was_reached()) << result.error().what();
      ASSERT_EQ(result.error().code(), ig::error_code::memory) << result.error().what();
      ASSERT_NE(std::string(result.error().what()).find("out of memory"), std::string::npos)
          << result.error().what();
    }
    ++refused;
  } while (shortage::was_reached());
  EXPECT_EQ(bytes_held(), before);
}

void check_failures(const probes& functions, ig::device where) {
  const ig::device_scope scope(where);
  for (const probe& function : functions) {
    SCOPED_TRACE(function.name);
    for (const bool lasts : {false, true}) fail_each_allocation(function, lasts);
  }
}

[[maybe_unused]] const bool registered =
    register_cases("FailedAllocations", areas(), check_failures) &&
    register_cases("FailedAllocations", {{"Blocked", larger_probes()}}, check_failures);

}  // namespace
}  // namespace ingot_test::support
