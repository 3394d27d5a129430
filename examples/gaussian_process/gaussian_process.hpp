#pragma once

#include <cmath>
#include <ingot/ingot.hpp>
#include <numbers>

// Exact Gaussian-process regression, as in Rasmussen and Williams's algorithm 2.1. Points are rows.
namespace gaussian_process {

namespace ig = ingot;

/// A Matern kernel of smoothness 5/2 and variance 1, and the deviation of the noise on each observation.
struct prior {
  double length;
  double noise;

  ig::array covariance(const ig::array& a, const ig::array& b) const {
    const ig::array r = ig::linalg::cdist(a, b) * (std::sqrt(5.0) / length);
    return (1 + r * (1 + r * (1.0 / 3))) * ig::exp(-r);
  }
};

struct prediction {
  ig::array mean;
  ig::array variance;
};

class posterior {
 public:
  posterior(const prior& belief, const ig::array& points, const ig::array& values)
      : prior_(belief),
        points_(points),
        factor_(ig::linalg::cholesky(belief.covariance(points, points) +
                                     belief.noise * belief.noise * ig::eye(values.size(), values.dtype()))),
        whitened_(ig::linalg::solve_triangular(factor_, values)) {}

  /// The logarithm of the density of the observations under the prior.
  double log_likelihood() const {
    const ig::array terms = ig::square(whitened_) / 2 + ig::log(ig::diagonal(factor_));
    return -ig::sum(terms + std::log(2 * std::numbers::pi) / 2).item<double>();
  }

  /// Of the function itself, without the noise.
  prediction at(const ig::array& places) const {
    const ig::array v = ig::linalg::solve_triangular(factor_, prior_.covariance(points_, places));
    return {ig::matmul(whitened_, v), 1 - ig::sum(ig::square(v), {.axis = 0})};
  }

 private:
  prior prior_;
  ig::array points_;
  ig::array factor_;
  ig::array whitened_;
};

}  // namespace gaussian_process
