#pragma once

#include <vector>

#include "ingot/manipulation.hpp"
#include "support/harness.hpp"

// Each function pairs a call into the library with its definition, one element at a time. Axes count from 0.
namespace ingot_test::model {

operation concat(int axis);
operation stack(int axis);
operation tile(const ig::dims& repetitions);
operation roll(const ig::dims& shifts, const ig::dims& axes);
operation roll_flat(std::int64_t shift);
operation pad(const std::vector<ig::pad_width>& widths, ig::pad_mode mode);
operation tril(std::int64_t k);
operation triu(std::int64_t k);
operation diff(int order, int axis);
/// The grid of input `which`, with axis i following input i.
operation meshgrid(int which);

}  // namespace ingot_test::model
