#include "fusion/job.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/fail.hpp"
#include "fusion/custom.hpp"

namespace ingot::detail {
namespace {

/// Whether axis a should run inside axis b. The first accessor in memory that moves along both decides.
std::optional<bool> runs_inside(const job& work, int a, int b) {
  // A reduction reads far more than it writes, so there the output has no say.
  for (int i = work.reduction ? 1 : 0; i < work.accessors.size(); ++i) {
    const accessor& memory = work.accessors[i];
    if (memory.is_index() || memory.strides[a] == 0 || memory.strides[b] == 0) continue;
    return std::abs(memory.strides[a]) < std::abs(memory.strides[b]);
  }
  return std::nullopt;
}

void remove_axis(job& work, int axis) {
  work.move_axis(axis, work.rank() - 1);
  work.lengths.pop_back();
}

}  // namespace

std::int64_t job::size() const {
  std::int64_t product = 1;
  for (const std::int64_t length : lengths) product *= length;
  return product;
}

void job::append_axis() {
  for (accessor& each : accessors) each.strides[rank()] = 0;
  lengths.push_back(1);
}

void job::move_axis(int from, int to) {
  if (from == to) return;
  const auto move = [&](std::int64_t* values) {
    const int step = from < to ? 1 : -1;
    for (int at = from; at != to; at += step) std::swap(values[at], values[at + step]);
  };
  move(lengths.begin());
  for (accessor& each : accessors) move(each.strides);
}

void job::simplify_axes() {
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (lengths[axis] == 1) remove_axis(*this, axis);
  }
  for (int axis = rank() - 2; axis >= 0; --axis) {
    int place = axis;
    for (int later = axis + 1; later < rank(); ++later) {
      const auto inside = runs_inside(*this, axis, later);
      if (inside == false) break;
      if (inside == true) place = later;
    }
    move_axis(axis, place);
  }
  for (int axis = rank() - 2; axis >= 0; --axis) {
    const auto continues = [&](const accessor& each) {
      return each.strides[axis] == each.strides[axis + 1] * lengths[axis + 1];
    };
    if (!std::all_of(accessors.begin(), accessors.end(), continues)) continue;
    lengths[axis + 1] *= lengths[axis];
    remove_axis(*this, axis);
  }
  if (rank() == 0) append_axis();
}

std::optional<int> job::crossing_axis(const accessor& input) const {
  const int last = rank() - 1;
  if (input.is_index()) return std::nullopt;
  int fastest = last;
  for (int axis = 0; axis < last; ++axis) {
    const std::int64_t stride = std::abs(input.strides[axis]);
    if (stride != 0 && stride < std::abs(input.strides[fastest])) fastest = axis;
  }
  return fastest != last ? std::optional(fastest) : std::nullopt;
}

traffic traffic_of(const job& work) {
  traffic total;
  for (int i = 0; i < work.accessors.size(); ++i) {
    const accessor& memory = work.accessors[i];
    if (memory.is_index()) continue;
    std::int64_t bytes = itemsize(memory.type);
    for (int axis = 0; axis < work.rank(); ++axis) {
      if (memory.strides[axis] != 0) bytes *= work.lengths[axis];
    }
    (i < work.results.size() ? total.bytes_written : total.bytes_read) += bytes;
  }
  return total;
}

std::string describe(const job& work) {
  std::string steps;
  for (const instruction& step : work.program) {
    if (step.op == opcode::load || step.op == opcode::constant) continue;
    steps += step.op == opcode::custom ? work.functions[step.arguments[0]]->name : info(step.op).name;
    steps += ' ';
  }
  if (work.reduction) {
    steps += fmt::format("{} ", name_of(work.reduction->kind));
  } else if (steps.empty()) {
    steps = work.program[0].op == opcode::constant ? "fill " : "copy ";
  }
  return fmt::format("{}over ({}) to {}", steps, fmt::join(work.lengths, ", "), work.accessors[0].type);
}

}  // namespace ingot::detail
