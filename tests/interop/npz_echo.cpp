// Ingot's side of npz_test.py. Usage: ingot_npz_echo arrays|sparse|diagonals stored|compressed FILE...
// It loads each file and saves it as FILE.out, or prints a line that says why it cannot.

#include <iostream>
#include <string>

#include "ingot/error.hpp"
#include "ingot/npz.hpp"

int main(int argc, char** argv) {
  for (int i = 3; i < argc; ++i) {
    const std::string kind = argv[1];
    const bool compressed = std::string(argv[2]) == "compressed";
    const std::string output = std::string(argv[i]) + ".out";
    try {
      if (kind == "arrays") {
        ingot::save_npz(output, ingot::load_npz(argv[i]), {.compressed = compressed, .wait_for_disk = false});
      } else {
        ingot::sparse::save_npz(
            output, ingot::sparse::load_npz(argv[i]),
            {.compressed = compressed, .by_diagonals = kind == "diagonals", .wait_for_disk = false});
      }
    } catch (const ingot::file_error& failure) {
      std::cout << failure.what() << '\n';
    }
  }
}
