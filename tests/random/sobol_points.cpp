// Ingot's side of scipy_test.py. Usage: ingot_sobol_points DIMENSIONS BITS OFFSET COUNT FILE

#include <exception>
#include <iostream>
#include <string>

#include "ingot/io.hpp"
#include "ingot/random.hpp"

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  try {
    ingot::random::sobol points(std::stoi(argv[1]),
                                {.bits = std::stoi(argv[2]), .offset = std::stoull(argv[3])});
    ingot::save(argv[5], points.uniform(std::stoll(argv[4])));
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
  return 0;
}
