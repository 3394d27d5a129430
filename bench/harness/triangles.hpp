#pragma once

#include <cstdlib>
#include <map>
#include <string>
#include <vector>

// The cases "shapes.trisolve.<work>.<matrix>", for Ingot and for cuSPARSE.
namespace bench {

/// A symmetric, diagonally dominant stencil in CSR form.
struct triangle_case {
  /// solve or solve16, with the lower triangle and one or 16 right sides; analyse, for that; ilu0; or ic0.
  std::string work;
  int order;
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;

  explicit triangle_case(const std::string& name) : work(name.substr(0, name.find('.'))) {
    struct grid {
      int x, y, z;
      /// Along how many axes neighbours may differ.
      int reach;
    };
    const std::map<std::string, grid> grids{{"cube", {128, 128, 128, 1}},
                                            {"box", {64, 64, 64, 3}},
                                            {"square", {1024, 1024, 1, 1}},
                                            {"chain", {1 << 16, 1, 1, 1}}};
    const grid g = grids.at(name.substr(name.find('.') + 1));
    order = g.x * g.y * g.z;
    for (int at = 0; at < order; ++at) {
      for (int move = 0; move < 27; ++move) {
        const int steps = std::abs(move % 3 - 1) + std::abs(move / 3 % 3 - 1) + std::abs(move / 9 - 1);
        if (steps > g.reach) continue;
        const int x = at % g.x + move % 3 - 1;
        const int y = at / g.x % g.y + move / 3 % 3 - 1;
        const int z = at / g.x / g.y + move / 9 - 1;
        if (x < 0 || x >= g.x || y < 0 || y >= g.y || z < 0 || z >= g.z) continue;
        columns.push_back((z * g.y + y) * g.x + x);
        values.push_back(steps == 0 ? 27 : -1.0 / (1 + (at + columns.back()) % 7));
      }
      offsets.push_back(static_cast<int>(columns.size()));
    }
  }

  int sides() const { return work == "solve16" ? 16 : 1; }
};

}  // namespace bench
