#include <cmath>
#include <cstdio>
#include <ingot/ingot.hpp>

namespace ig = ingot;

// The 20-line program whose build is timed.
int main() {
  ig::random::generator rng(42);
  const ig::array paths = 100 * ig::exp(0.01 + 0.2 * rng.normal({1 << 20}, ig::float32));
  const double price = ig::mean(ig::maximum(paths - 100, 0)).item<double>();

  const ig::array a = ig::reshape(ig::asarray({1.0, 2.0, 3.0, 4.0, 5.0, 6.0}), {2, 3});
  a(ig::slice(), ig::slice(0, 2)) += 1;
  const ig::array gram = ig::matmul(a, ig::transpose(a)) + ig::eye(2);
  const std::vector<double> rows = ig::sum(gram, {.axis = 1}).to_vector<double>();

  std::printf("price %.2f, row sums %g and %g\n", price, rows[0], rows[1]);
  return std::abs(price - 9.7) < 0.1 && rows[0] == 69 && rows[1] == 144 ? 0 : 1;
}
