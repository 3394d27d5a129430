// Ingot's side of exchange_test.py. Usage: ingot_market_echo FILE...
// It reads each Matrix Market file, and writes it as the same kind to a name with "out." in front.

#include <filesystem>
#include <iostream>

#include "ingot/error.hpp"
#include "ingot/sparse/file.hpp"

int main(int argc, char** argv) {
  namespace sp = ingot::sparse;
  try {
    for (int i = 1; i < argc; ++i) {
      const std::filesystem::path path = argv[i];
      const std::string output = path.parent_path() / ("out." + path.filename().native());
      const sp::file_header header = sp::read_header(path);
      const sp::write_options same{header.field, header.symmetry, header.comment};
      if (header.format == sp::file_format::array) {
        sp::write(output, sp::read_dense(path), same);
      } else {
        sp::write(output, sp::read(path), same);
      }
    }
  } catch (const ingot::error& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
  return 0;
}
