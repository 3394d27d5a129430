#include "support/harness.hpp"

#include <algorithm>

namespace ingot_test {

void check(const operation& op, const host_arrays& inputs, layout how) {
  testing::Message label;
  label << op.name << ", " << how;
  std::vector<guarded_array> placed;
  arrays views;
  host_arrays values;
  for (const host_array& input : inputs) {
    label << ", " << input.type << " " << input.shape;
    placed.emplace_back(input, how);
    views.push_back(placed.back().view());
    values.push_back(placed.back().initial());
  }
  SCOPED_TRACE(label);

  const host_array expected = op.reference(values);
  guarded_array output(sample(expected.type, expected.shape, 99),
                       how == layout::broadcast ? layout::contiguous : how);
  try {
    ig::array result = op.call(views);
    ASSERT_EQ(result.dtype(), expected.type);
    ASSERT_EQ(result.shape(), expected.shape);
    output.view().assign(std::move(result));
  } catch (const ig::error& failure) {
    FAIL() << failure.what();
  }
  EXPECT_TRUE(output.holds(expected, op.within));
  for (const guarded_array& input : placed) EXPECT_TRUE(input.unchanged());
}

void check_over(const operation& op, const std::vector<ig::dims>& shapes, const std::vector<ig::dtype>& types,
                std::span<const layout> layouts) {
  for (const ig::dtype type : types) {
    for (const layout how : layouts) {
      host_arrays inputs;
      for (const ig::dims& shape : shapes) {
        inputs.push_back(sample(type, shape_in(how, shape), inputs.size(), op.inputs));
      }
      check(op, inputs, how);
    }
  }
}

host_array map_elements(const host_arrays& inputs, ig::dtype result,
                        const std::function<number(const numbers&)>& function) {
  ig::dims shape;
  for (const host_array& input : inputs) {
    while (shape.size() < input.shape.size()) shape.insert(0, 1);
    const int lead = shape.size() - input.shape.size();
    for (int axis = 0; axis < input.shape.size(); ++axis) {
      if (input.shape[axis] != 1) shape[lead + axis] = input.shape[axis];
    }
  }
  host_arrays spread;
  for (const host_array& input : inputs) spread.push_back(broadcast(input, shape));

  host_array output{result, shape, numbers(element_count(shape))};
  numbers arguments(inputs.size());
  for (std::size_t i = 0; i < output.values.size(); ++i) {
    for (std::size_t k = 0; k < spread.size(); ++k) arguments[k] = spread[k].values[i];
    output.values[i] = function(arguments);
  }
  return output;
}

host_array map_axes(const host_array& x, const ig::dims& axes, ig::dtype result,
                    const std::function<number(const numbers&)>& function) {
  const ig::dims strides = row_major_strides(x.shape);
  ig::dims kept_shape;
  ig::dims kept_strides;
  ig::dims run_shape;
  ig::dims run_strides;
  for (int axis = 0; axis < x.shape.size(); ++axis) {
    const bool reduced = std::find(axes.begin(), axes.end(), axis) != axes.end();
    (reduced ? run_shape : kept_shape).push_back(x.shape[axis]);
    (reduced ? run_strides : kept_strides).push_back(strides[axis]);
  }
  const std::vector<std::int64_t> steps = positions(run_shape, run_strides);
  host_array output{result, kept_shape, {}};
  numbers run(steps.size());
  for (const std::int64_t start : positions(kept_shape, kept_strides)) {
    for (std::size_t i = 0; i < steps.size(); ++i) run[i] = x.values[start + steps[i]];
    output.values.push_back(function(run));
  }
  return output;
}

}  // namespace ingot_test
