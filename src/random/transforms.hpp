#pragma once

#include "fusion/arguments.hpp"
#include "ingot/array.hpp"

// From uniform words, uint32 or uint64, to real numbers. Each is pending and never decreases as the word
// grows, so it serves Sobol points as well as the engines.
namespace ingot::detail {

/// The word that one draw of a floating-point type is made from.
constexpr dtype word_for(dtype type) { return type == float64 ? uint64 : uint32; }

/// In [0, 1): as many leading bits as the type holds, so that nothing rounds up to 1.
array unit_interval(array words, dtype type);

/// In (0, 1), as float32 or float64. Small values keep all the bits that the word has.
array open_unit_interval(array words, dtype type);

/// The standard normal quantile of the middle of each word's share of (0, 1).
array normal_quantile(array words, dtype type);

}  // namespace ingot::detail
