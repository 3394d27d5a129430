// Calls each probe with every element type, and compares what happens with docs/support.md.
#include <numeric>
#include <set>

#include "docs/support/page.hpp"
#include "docs/support/probe.hpp"

namespace ingot_test::support {
namespace {

/// Less than this is a count or a status, not data.
constexpr long least_data_bytes = 64;

constexpr const char* short_names[] = {"b",   "i8",  "i16",  "i32", "i64", "u8",  "u16", "u32",
                                       "u64", "f16", "bf16", "f32", "f64", "c64", "c128"};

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

void check_page(const probes& functions, ig::device where) {
  const std::vector<observation> on_cpu = observe_on(ig::cpu, functions);
  const std::vector<observation> seen = where.is_gpu() ? observe_on(where, functions) : on_cpu;
  std::map<std::string, row> page = documented_rows();
  for (std::size_t i = 0; i < seen.size(); ++i) {
    SCOPED_TRACE(functions[i].name);
    const row& documented = page[functions[i].name];
    EXPECT_TRUE(documented.types == cells_of(seen[i]))
        << "docs/support.md should have: | `" << functions[i].name << "` | " << cells_of(seen[i]) << " |";
    expect_consistent(functions[i], seen[i]);
    if (!where.is_gpu()) continue;
    expect_alike(seen[i], on_cpu[i]);
    EXPECT_EQ(documented.gpu, seen[i].host_work.empty() ? "yes" : "host") << seen[i].host_work;
  }
}

[[maybe_unused]] const bool registered = register_cases("Support", areas(), check_page);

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
