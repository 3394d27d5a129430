#pragma once

#include <map>
#include <string>

#include "support/test.hpp"

namespace ingot_test::tensors {

using lengths = std::map<char, std::int64_t>;

/// The operands' terms and then the result's, of text that has only letters, commas and an arrow.
std::vector<std::string> terms_of(const std::string& expression);

ig::dims shape_of(const std::string& term, const lengths& of);

/// Small whole numbers for each operand, so that every order of summation gives the same answer.
host_arrays samples_for(const std::string& expression, const lengths& of, ig::dtype type);

/// Adds a product for each combination of labels, in such text.
host_array naive_einsum(const std::string& expression, const host_arrays& operands, ig::dtype type);

arrays upload_all(const host_arrays& operands);

}  // namespace ingot_test::tensors
