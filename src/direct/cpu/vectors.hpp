#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <random>
#include <vector>

// Arithmetic on the vectors of the sparse QR.
namespace ingot::detail::direct {

inline double conjugate(double x) { return x; }
inline std::complex<double> conjugate(std::complex<double> z) { return std::conj(z); }

/// NaN if an element is.
template <class T>
double length_of(const std::vector<T>& x) {
  double largest = 0;
  for (const T value : x)
    largest = std::abs(value) <= largest || std::isnan(largest) ? largest : std::abs(value);
  double sum = 0;
  for (const T value : x) sum += std::norm(value / largest);
  return largest == 0 ? 0 : largest * std::sqrt(sum);
}

template <class T>
std::vector<T> normalised(std::vector<T> x) {
  const double length = length_of(x);
  for (T& value : x) value /= length;
  return x;
}

template <class T>
std::vector<T> random_direction(std::size_t length, std::size_t seed = 0) {
  std::minstd_rand random(static_cast<unsigned>(seed) + 1);
  std::vector<T> x(length);
  for (T& value : x) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  return normalised(x);
}

/// x, less its parts along some orthonormal vectors.
template <class T>
std::vector<T> without(const std::vector<std::vector<T>>& basis, std::vector<T> x) {
  // The second pass removes what rounding left of parts that were huge.
  for (int pass = 0; pass < 2; ++pass) {
    for (const std::vector<T>& direction : basis) {
      T along{};
      for (std::size_t i = 0; i < x.size(); ++i) along += conjugate(direction[i]) * x[i];
      for (std::size_t i = 0; i < x.size(); ++i) x[i] -= along * direction[i];
    }
  }
  return x;
}

}  // namespace ingot::detail::direct
