#pragma once

#include "ingot/sparse/matrix.hpp"
#include "ingot/sparse/ordering.hpp"
