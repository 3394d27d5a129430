#include "model.hpp"

namespace ingot_test::tensors {

std::vector<std::string> terms_of(const std::string& expression) {
  std::vector<std::string> terms(1);
  for (const char c : expression) {
    if (c == ',' || c == '>') {
      terms.emplace_back();
    } else if (c != '-') {
      terms.back() += c;
    }
  }
  return terms;
}

ig::dims shape_of(const std::string& term, const lengths& of) {
  ig::dims shape;
  for (const char label : term) shape.push_back(of.at(label));
  return shape;
}

host_arrays samples_for(const std::string& expression, const lengths& of, ig::dtype type) {
  const std::vector<std::string> terms = terms_of(expression);
  host_arrays operands;
  for (std::size_t i = 0; i + 1 < terms.size(); ++i)
    operands.push_back(sample(type, shape_of(terms[i], of), i, domain::small));
  return operands;
}

host_array naive_einsum(const std::string& expression, const host_arrays& operands, ig::dtype type) {
  const std::vector<std::string> terms = terms_of(expression);
  lengths of;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    for (int axis = 0; axis < operands[i].shape.size(); ++axis) {
      std::int64_t& length = of.try_emplace(terms[i][axis], 1).first->second;
      if (length == 1) length = operands[i].shape[axis];
    }
  }
  const auto places_in = [&](const std::string& term, const ig::dims& shape) {
    const ig::dims own = row_major_strides(shape);
    ig::dims all;
    ig::dims strides;
    for (const auto& [label, length] : of) {
      all.push_back(length);
      strides.push_back(0);
      for (int axis = 0; axis < shape.size(); ++axis)
        strides.back() += term[axis] == label && shape[axis] > 1 ? own[axis] : 0;
    }
    return positions(all, strides);
  };

  host_array result{type, shape_of(terms.back(), of), {}};
  const std::vector<std::int64_t> targets = places_in(terms.back(), result.shape);
  numbers products(targets.size(), 1);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::vector<std::int64_t> sources = places_in(terms[i], operands[i].shape);
    for (std::size_t at = 0; at < products.size(); ++at) products[at] *= operands[i].values[sources[at]];
  }
  result.values.resize(element_count(result.shape));
  for (std::size_t at = 0; at < products.size(); ++at) result.values[targets[at]] += products[at];
  for (number& value : result.values)
    value = ig::is_integer(type) ? wrap_to(type, integer_of(value)) : round_to(type, value);
  return result;
}

arrays upload_all(const host_arrays& operands) {
  arrays uploaded;
  for (const host_array& x : operands) uploaded.push_back(upload(x));
  return uploaded;
}

}  // namespace ingot_test::tensors
