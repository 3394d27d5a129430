#pragma once

#include "support/test.hpp"

// One small call of each public function, for the table in docs/support.md.
namespace ingot_test::support {

/// Small whole numbers, which every element type holds, on the default device.
struct operands {
  ig::dtype type;
  /// Vectors of 8.
  ig::array x;
  ig::array y;
  /// 8 x 8 and positive definite.
  ig::array m;
  /// 1 x 2 x 4 x 4, and 16 x 16 x 3.
  ig::array maps;
  ig::array picture;
  /// The int64 numbers from 0 to 7, and 8 booleans, whatever the type.
  ig::array indices;
  ig::array mask;
};

struct probe {
  /// Below `ingot::`. A note in brackets tells overloads apart.
  std::string name;
  ig::array (*call)(const operands&);
  /// False where the values themselves depend on the type, as those of random draws do.
  bool agrees_across_types = true;
};

using probes = std::vector<probe>;

probes array_probes();
probes math_probes();
probes algorithm_probes();
probes dense_probes();
probes sparse_probes();
probes signal_probes();

using probes_by_area = std::vector<std::pair<std::string, probes>>;
probes_by_area areas();

operands operands_of(ig::dtype type);

/// To half the digits: the areas' own tests measure accuracy.
testing::AssertionResult roughly_matches(const host_array& actual, const host_array& expected);

using probe_check = void (*)(const probes& functions, ig::device where);
/// Makes the tests SUITE.AREA1/cpu, SUITE.AREA1/gpu and so on, each of which checks a few probes.
bool register_cases(const char* suite, const probes_by_area& areas, probe_check check);

inline ig::array as_array(const ig::array& result) { return result; }
inline ig::array as_array(const std::vector<ig::array>& results) { return results.front(); }
inline ig::array as_array(const std::pair<ig::array, ig::array>& results) { return results.first; }
inline ig::array as_array(const ig::sparse::matrix& result) { return ig::sparse::to_dense(result); }
inline ig::array as_array(const ig::distributed::matrix& result) { return ig::distributed::gather(result); }

}  // namespace ingot_test::support

/// A probe whose statements see the fields of `operands` by name.
#define PROBE_BODY(name, ...)                                                             \
  probe {                                                                                 \
    name, [](const operands& given) -> ig::array {                                        \
      [[maybe_unused]] const auto& [type, x, y, m, maps, picture, indices, mask] = given; \
      __VA_ARGS__;                                                                        \
    }                                                                                     \
  }
#define PROBE(name, ...) PROBE_BODY(name, return as_array(__VA_ARGS__))
#define CALL(function, ...) PROBE(#function, ig::function(__VA_ARGS__))
/// For a function whose result has several parts: PART(top_k, values, x, 2).
#define PART(function, part, ...) PROBE(#function, ig::function(__VA_ARGS__).part)
/// For a function that writes `out`, which starts as a copy of `start`.
#define INTO(function, start, ...) \
  PROBE_BODY(#function, const ig::array out = (start).copy(); ig::function(__VA_ARGS__); return out)
