// Calls each probe with every element type, and compares what happens with docs/support.md.
#include <numeric>
#include <set>

#include "docs/support/page.hpp"
#include "docs/support/probe.hpp"

namespace ingot_test::support {
namespace {

/// So many probes make one case. On a GPU each compiles kernels, and cases can run side by side.
constexpr std::size_t probes_in_a_case = 8;
/// Less than this is a count or a status, not data.
constexpr long least_data_bytes = 64;

constexpr const char* short_names[] = {"b",   "i8",  "i16",  "i32", "i64", "u8",  "u16", "u32",
                                       "u64", "f16", "bf16", "f32", "f64", "c64", "c128"};

std::vector<std::pair<std::string, probes>> areas() {
  return {{"Arrays", array_probes()}, {"Math", math_probes()},     {"Algorithms", algorithm_probes()},
          {"Dense", dense_probes()},  {"Sparse", sparse_probes()}, {"Signals", signal_probes()}};
}

operands operands_of(ig::dtype type) {
  const auto make = [](ig::dtype kind, const ig::dims& shape, const auto& value_at) {
    return upload(tabulate(kind, shape, [&](std::int64_t i) { return number(value_at(i)); }));
  };
  const auto mixed = [type](std::int64_t i) {
    return number(1 + i * 3 % 4, ig::is_complex(type) ? i % 2 : 0);
  };
  const auto tridiagonal = [type](std::int64_t i) {
    const std::int64_t distance = std::abs(i / 8 - i % 8);
    if (distance == 0) return 4;
    return distance == 1 && type != ig::boolean ? 1 : 0;
  };
  return {.type = type,
          .x = make(type, {8}, mixed),
          .y = make(type, {8}, [](std::int64_t i) { return 1 + i / 3; }),
          .m = make(type, {8, 8}, tridiagonal),
          .maps = make(type, {1, 2, 4, 4}, mixed),
          .picture = make(type, {16, 16, 3}, mixed),
          .indices = make(ig::int64, {8}, [](std::int64_t i) { return i; }),
          .mask = make(ig::boolean, {8}, [](std::int64_t i) { return i % 3; })};
}

struct outcome {
  std::optional<host_array> values;
  std::string refusal;
};

struct observation {
  /// In the order of all_dtypes.
  std::vector<outcome> outcomes;
  /// The lines of the trace that show the CPU at work, or data going to it.
  std::string host_work;
};

std::string host_work_in(const std::string& trace) {
  std::istringstream lines(trace);
  std::set<std::string> found;
  for (std::string line; std::getline(lines, line);) {
    const auto bytes_after = [&](std::string_view words) {
      const std::size_t at = line.find(words);
      return at == std::string::npos ? 0 : std::stol(line.substr(at + words.size()));
    };
    const long bytes = bytes_after(line.starts_with("ingot cpu ") ? "; reads " : "copy to cpu; ");
    if (bytes >= least_data_bytes) found.insert(line + '\n');
  }
  return std::accumulate(found.begin(), found.end(), std::string());
}

observation observe(const probe& function, const std::vector<operands>& inputs) {
  observation seen{.outcomes = std::vector<outcome>(inputs.size()), .host_work = {}};
  std::vector<ig::array> results;
  testing::internal::CaptureStderr();
  ig::set_trace(true);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    auto result = ig::attempt([&] { return function.call(inputs[i]); });
    if (result) {
      results.push_back(result.value());
      continue;
    }
    seen.outcomes[i].refusal = result.error().what();
    EXPECT_EQ(result.error().code(), ig::error_code::type) << inputs[i].type << ": " << result.error().what();
  }
  ig::set_trace(false);
  seen.host_work = host_work_in(testing::internal::GetCapturedStderr());

  ig::eval(results);  // pending results then share one kernel
  auto next = results.begin();
  for (outcome& one : seen.outcomes) {
    if (one.refusal.empty()) one.values = download(*next++);
  }
  return seen;
}

std::string cells_of(const observation& seen) {
  std::string cells;
  for (const ig::dtype type : ig::all_dtypes) {
    const std::optional<host_array>& values = seen.outcomes[static_cast<int>(type)].values;
    if (!cells.empty()) cells += " | ";
    if (!values) {
      cells += "-";
    } else {
      cells += values->type == type ? "=" : short_names[static_cast<int>(values->type)];
    }
  }
  return cells;
}

/// Half the digits: the areas' own tests measure accuracy.
testing::AssertionResult roughly_matches(const host_array& actual, const host_array& expected) {
  const auto epsilon = static_cast<double>(limits_of(actual.type).epsilon);
  return matches(actual, expected, {.epsilons = epsilon > 0 ? 1 / std::sqrt(epsilon) : 0, .floor = 1});
}

/// A refusal names the function or its family, and a rounded result is near that of the widest type of its
/// kind.
void expect_consistent(const probe& function, const observation& seen) {
  for (const ig::dtype type : ig::all_dtypes) {
    const outcome& one = seen.outcomes[static_cast<int>(type)];
    const outcome& widest = seen.outcomes[static_cast<int>(is_complex(type) ? ig::complex128 : ig::float64)];
    if (!one.values) {
      const std::string operation = one.refusal.substr(0, one.refusal.find(": "));
      const std::string last_word = operation.substr(operation.find_last_of(".:") + 1);
      EXPECT_TRUE(function.name.find(last_word) != std::string::npos) << one.refusal;
    } else if (function.agrees_across_types && type != ig::boolean && is_inexact(one.values->type)) {
      ASSERT_TRUE(widest.values) << type;
      EXPECT_TRUE(roughly_matches(*one.values, converted(*widest.values, one.values->type))) << type;
    }
  }
}

void expect_alike(const observation& on_gpu, const observation& on_cpu) {
  for (const ig::dtype type : ig::all_dtypes) {
    const outcome& actual = on_gpu.outcomes[static_cast<int>(type)];
    const outcome& expected = on_cpu.outcomes[static_cast<int>(type)];
    EXPECT_EQ(actual.refusal, expected.refusal) << type;
    if (actual.values && expected.values) {
      EXPECT_TRUE(roughly_matches(*actual.values, *expected.values)) << type;
    }
  }
}

std::vector<observation> observe_on(ig::device where, const probes& functions) {
  const ig::device_scope scope(where);
  std::vector<operands> inputs;
  for (const ig::dtype type : ig::all_dtypes) inputs.push_back(operands_of(type));
  std::vector<observation> seen;
  for (const probe& function : functions) {
    SCOPED_TRACE(function.name);
    seen.push_back(observe(function, inputs));
  }
  return seen;
}

class Support : public testing::Test {
 public:
  Support(probes functions, bool on_gpu) : functions_(std::move(functions)), on_gpu_(on_gpu) {}

  void TestBody() override {
    if (on_gpu_ && ig::gpu_count() == 0) GTEST_SKIP() << "no GPU";
    const std::vector<observation> on_cpu = observe_on(ig::cpu, functions_);
    const std::vector<observation> seen = on_gpu_ ? observe_on(ig::gpu(), functions_) : on_cpu;
    std::map<std::string, row> page = documented_rows();
    for (std::size_t i = 0; i < seen.size(); ++i) {
      SCOPED_TRACE(functions_[i].name);
      const row& documented = page[functions_[i].name];
      EXPECT_TRUE(documented.types == cells_of(seen[i]))
          << "docs/support.md should have: | `" << functions_[i].name << "` | " << cells_of(seen[i]) << " |";
      expect_consistent(functions_[i], seen[i]);
      if (!on_gpu_) continue;
      expect_alike(seen[i], on_cpu[i]);
      EXPECT_EQ(documented.gpu, seen[i].host_work.empty() ? "yes" : "host") << seen[i].host_work;
    }
  }

 private:
  probes functions_;
  bool on_gpu_;
};

bool register_cases() {
  for (const auto& [area, all] : areas()) {
    for (std::size_t first = 0; first < all.size(); first += probes_in_a_case) {
      const std::span part = std::span(all).subspan(first, std::min(probes_in_a_case, all.size() - first));
      for (const bool on_gpu : {false, true}) {
        const std::string name =
            area + std::to_string(first / probes_in_a_case + 1) + (on_gpu ? "/gpu" : "/cpu");
        testing::RegisterTest("Support", name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                              [functions = probes(part.begin(), part.end()), on_gpu] {
                                return new Support(functions, on_gpu);
                              });
      }
    }
  }
  return true;
}

[[maybe_unused]] const bool registered = register_cases();

TEST(SupportPage, HasAProbeForEveryRow) {
  std::map<std::string, row> unprobed = documented_rows();
  ASSERT_FALSE(unprobed.empty());
  for (const auto& [area, all] : areas()) {
    for (const probe& function : all) unprobed.erase(function.name);
  }
  for (const auto& [name, cells] : unprobed) ADD_FAILURE() << name << " has no probe";
}

}  // namespace
}  // namespace ingot_test::support
