// Ingot's side of numpy_test.py. Usage: ingot_npy_echo save|save_copy|print FILE...
// It loads each file, and writes the action's result to FILE.out.

#include <fstream>
#include <iostream>
#include <string>

#include "ingot/error.hpp"
#include "ingot/io.hpp"

int main(int argc, char** argv) {
  try {
    for (int i = 2; i < argc; ++i) {
      const std::string action = argv[1];
      const std::string output = std::string(argv[i]) + ".out";
      const ingot::array x = ingot::load(argv[i]);
      if (action == "save") ingot::save(output, x);
      if (action == "save_copy") ingot::save(output, x.copy());
      if (action == "print") std::ofstream(output) << x;
    }
  } catch (const ingot::error& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
  return 0;
}
