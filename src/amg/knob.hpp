#pragma once
#include <cstdlib>
#define KNOB(n, d) ([] { static const double v = getenv("K_" #n) ? atof(getenv("K_" #n)) : d; return v; }())
