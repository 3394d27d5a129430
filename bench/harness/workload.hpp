#pragma once

#include <functional>
#include <vector>

#include "bench/harness/cases.hpp"
#include "ingot/ingot.hpp"

// Timing and checking Ingot, on the default device.
namespace bench {

namespace ig = ingot;

using checker = std::function<void(const ig::array& result)>;

struct workload {
  /// The arrays that a call reads, to count its bytes.
  std::vector<ig::array> reads{};
  /// Its result is evaluated, and dropped before the next call.
  std::function<ig::array()> call;
  /// Throws if the result of the last timed call is wrong.
  checker check;
  /// Calls between two synchronisations.
  int batch = 1;
};

/// The median time of a call.
figure measure(const workload& work);

/// The source of all random inputs.
ig::random::generator& draws();

/// Stored values, uniform in [0, 1).
ig::array uniform(const ig::dims& shape, ig::dtype type = ig::float32);

/// One element, read back to the host.
double at(const ig::array& x, const ig::dims& index);

struct sample_options {
  /// By default, a few roundings of the result's type.
  std::optional<double> tolerance{};
  /// How many elements: the last, the first, then random ones.
  int count = 32;
};

/// Compares some elements of a result with `expected`, which works each out on the host.
checker sampled(std::function<double(const ig::dims& index)> expected, const sample_options& options = {});

}  // namespace bench
