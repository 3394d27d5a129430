#pragma once

#include <algorithm>
#include <complex>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/harness/cases.hpp"

// What Ingot's distributed solvers and their engines are timed on.
namespace bench::spread {

/// Work on the matrix 1 / (1 + |i - j|), which is definite and far from singular. Solvers overwrite it.
struct dense_case {
  /// One of lu, cholesky, eigh and product.
  std::string routine;
  std::string type;
  int order;
  int block;

  /// From a name such as "lu.float64.4096.128".
  explicit dense_case(const std::string& name) {
    std::smatch parts;
    if (!std::regex_match(name, parts, std::regex(R"((lu|cholesky|eigh|product)\.(\w+)\.(\d+)\.(\d+))")))
      throw std::runtime_error("no such case");
    routine = parts[1];
    type = parts[2];
    order = std::stoi(parts[3]);
    block = std::stoi(parts[4]);
  }

  double tolerance() const { return type == "float32" || type == "complex64" ? 1e-2 : 1e-9; }
};

/// Calls time(T()) for the case's type.
template <class Time>
figure in_type_of(const dense_case& work, Time time) {
  if (work.type == "float32") return time(float());
  if (work.type == "float64") return time(double());
  if (work.type == "complex64") return time(std::complex<float>());
  if (work.type == "complex128") return time(std::complex<double>());
  throw std::runtime_error("no such type");
}

/// The sparse cases are 7-point Poisson problems on a cube, whose side ends their name.
inline constexpr int products_in_a_call = 20;

/// How often the one GPU is listed.
inline constexpr int gpus = 2;

/// The median of up to 25 runs, or of those that start within 1.2 s, and of at least three. Each prepares its
/// own input and gives its time, which must be the same on every rank.
inline figure median_of_runs(const std::function<double()>& run) {
  std::vector<double> times;
  for (double spent = 0; times.size() < 3 || (times.size() < 25 && spent < 1.2);)
    spent += times.emplace_back(run());
  std::ranges::sort(times);
  return {times[times.size() / 2]};
}

}  // namespace bench::spread
