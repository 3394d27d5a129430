// A user's program. It needs a module, a fused kernel, and an exception that crosses the library's edge.
#include <ingot/ingot.hpp>
#include <iostream>

namespace ig = ingot;

int main() {
  const ig::array a = ig::asarray({{1.0, 2.0}, {3.0, 4.0}});
  for (const double value : (ig::matmul(a, a) + 1).to_vector<double>()) std::cout << value << ' ';
  try {
    ig::matmul(a, ig::ones({3, 3}));
  } catch (const ig::shape_error&) {
    std::cout << "caught\n";
  }
}
