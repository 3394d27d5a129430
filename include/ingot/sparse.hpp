#pragma once

#include "ingot/sparse/arithmetic.hpp"
#include "ingot/sparse/build.hpp"
#include "ingot/sparse/direct.hpp"
#include "ingot/sparse/file.hpp"
#include "ingot/sparse/formats.hpp"
#include "ingot/sparse/matrix.hpp"
#include "ingot/sparse/ordering.hpp"
#include "ingot/sparse/product.hpp"
#include "ingot/sparse/solve.hpp"
#include "ingot/sparse/spgemm.hpp"
#include "ingot/sparse/triangular.hpp"
