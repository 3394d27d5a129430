#pragma once

// Dense solvers. Matrices lie along the last two axes, and the axes before them are batch axes.

#include "ingot/linalg/factor.hpp"
#include "ingot/linalg/lstsq.hpp"
#include "ingot/linalg/norms.hpp"
#include "ingot/linalg/qr.hpp"
#include "ingot/linalg/solve.hpp"
#include "ingot/linalg/spectral.hpp"
#include "ingot/linalg/status.hpp"
