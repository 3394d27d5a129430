#pragma once

#include "report.hpp"

namespace ingot::cli {

/// One part of the demo. It runs on the default device, and sizes its work to suit.
struct step {
  const char* name;
  void (*run)(report& out);
};

// Each step is one file in steps/, and one row here.
void price_options(report& out);
void find_quantiles(report& out);
void multiply_matrices(report& out);
void solve_systems(report& out);
void project_flow(report& out);

inline constexpr step demo_steps[] = {
    {"options", price_options}, {"quantiles", find_quantiles}, {"products", multiply_matrices},
    {"solvers", solve_systems}, {"pressure", project_flow},
};

}  // namespace ingot::cli
