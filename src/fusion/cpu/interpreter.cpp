#include "fusion/cpu/interpreter.hpp"

#include <algorithm>

#include <utility>

#include "fusion/cpu/flush_scope.hpp"
#include "fusion/custom.hpp"

namespace ingot::detail::host {
namespace {

constexpr std::size_t cache_line = 64;

std::int64_t padded(std::int64_t count) { return (count + lanes - 1) & ~std::int64_t{lanes - 1}; }

std::uint32_t register_bytes(std::int64_t count, dtype type) {
  return static_cast<std::uint32_t>((padded(count) * itemsize(type) + cache_line - 1) & ~(cache_line - 1));
}

bool uses_accessor(opcode op) { return op == opcode::load || op == opcode::index || op == opcode::draw; }

}  // namespace

schedule::schedule(const job& work, const tiling& tiles)
    : work_(work),
      tiles_(tiles),
      uniform_count_(std::min<std::int64_t>(padded(tiles.full_shape().size()), wide_lanes)) {
  classify();
  assign_registers();
}

void schedule::classify() {
  const kernel_set& set = kernels();
  const tile_shape shape = tiles_.full_shape();
  std::uint8_t kept = 0;
  for (const instruction& code : work_.program) {
    const auto self = static_cast<std::uint16_t>(steps_.size());
    step& next = steps_.grow();
    next = {.kernel = nullptr,
            .offset = 0,
            .varying = false,
            .flushes = false,
            .kept = 0,
            .varying_operands = 0,
            .last_use = self};
    if (uses_accessor(code.op)) {
      const tile_strides strides = tiles_.strides_of(work_.accessors[code.arguments[0]]);
      next.varying = strides.column != 0 || (strides.row != 0 && shape.rows > 1);
      const bool repeats = code.op == opcode::load && next.varying && strides.row == 0 && shape.rows > 1;
      if (repeats && kept < max_kept) next.kept = ++kept;
    }
    const auto operands = work_.operands_of(code);
    if (operands.empty()) continue;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      step& operand = steps_[operands[i]];
      operand.last_use = self;
      next.varying_operands |= operand.varying ? 1U << i : 0;
    }
    next.varying = next.varying_operands != 0;
    const dtype input = work_.program[operands.back()].type;
    next.flushes =
        work_.mode.flush_to_zero && (real_type(input) == float32 || real_type(code.type) == float32);
    if (code.op == opcode::custom) continue;
    next.kernel = set.find(code.op, code.type, input);
  }
  for (const step& each : steps_) varying_steps_ += each.varying ? 1 : 0;
  for (const int result : work_.results) steps_[result].last_use = max_instructions;
}

void schedule::assign_registers() {
  const std::int64_t tile_size = tiles_.full_shape().size();
  scratch_bytes_ = register_bytes(tile_size, complex128);
  // The instructions whose registers are free again. The latest is taken first, being the likeliest cached.
  static_vector<std::uint16_t, max_instructions> finished;
  for (int self = 0; self < steps_.size(); ++self) {
    const instruction& code = work_.program[self];
    step& current = steps_[self];
    const auto release_operands = [&](bool same_size) {
      for (const std::uint16_t operand : work_.operands_of(code)) {
        if (!steps_[operand].varying || steps_[operand].kept != 0 || steps_[operand].last_use != self)
          continue;
        if ((itemsize(work_.program[operand].type) == itemsize(code.type)) != same_size) continue;
        steps_[operand].last_use = 0;
        finished.push_back(operand);
      }
    };
    // A kernel may write over an operand only where their elements line up.
    release_operands(true);
    int reusable = current.varying && current.kept == 0 ? finished.size() - 1 : -1;
    while (reusable >= 0 && itemsize(work_.program[finished[reusable]].type) != itemsize(code.type))
      --reusable;
    if (reusable >= 0) {
      current.offset = steps_[std::exchange(finished[reusable], finished.back())].offset;
      finished.pop_back();
    } else {
      current.offset = static_cast<std::uint32_t>(scratch_bytes_);
      scratch_bytes_ += register_bytes(current.varying ? tile_size : uniform_count_, code.type);
    }
    release_operands(false);
  }
}

interpreter::interpreter(const schedule& plan)
    : plan_(plan), work_(plan.work_), tiles_(plan.tiles_), scratch_(local_) {
  if (plan.scratch_bytes_ > local_bytes) {
    spill_ = std::make_unique_for_overwrite<std::byte[]>(plan.scratch_bytes_ + cache_line);
    scratch_ = spill_.get() + (cache_line - reinterpret_cast<std::uintptr_t>(spill_.get()) % cache_line);
  }
  for (int self = 0; self < work_.program.size(); ++self) {
    const instruction& code = work_.program[self];
    if (code.op != opcode::constant) continue;
    std::byte* target = scratch_ + plan.steps_[self].offset;
    kernels_.copy(code.type)(target, {0, 1}, &work_.constants[code.arguments[0]], {0, 0},
                             {1, plan.uniform_count_});
    values_[self] = target;
  }
}

void interpreter::expect(const tile& next) {
  ahead_.aim(work_, tiles_, next, std::max(plan_.varying_steps_, 1));
}

void interpreter::fetch_expected() {
  for (int call = 0; call < plan_.varying_steps_; ++call) ahead_.advance();
}

void interpreter::execute(const tile& at, std::byte* last_target) {
  const int last = work_.program.size() - 1;
  for (int self = 0; self <= last; ++self) {
    const instruction& code = work_.program[self];
    if (code.op == opcode::constant) continue;
    const schedule::step& step = plan_.steps_[self];
    std::byte* target = self == last && last_target != nullptr ? last_target : scratch_ + step.offset;
    const std::int64_t count = step.varying ? padded(at.shape.size()) : plan_.uniform_count_;
    values_[self] = target;
    if (step.varying) ahead_.advance();
    const flush_scope flushing(step.flushes);
    if (code.op == opcode::custom) {
      call(code, step.varying_operands, count, target);
      continue;
    }
    if (step.kernel != nullptr) {
      // Unused operands name instruction 0, which has a value.
      step.kernel(target, values_[code.arguments[0]], values_[code.arguments[1]], values_[code.arguments[2]],
                  step.varying_operands, count);
      continue;
    }
    const accessor& source = work_.accessors[code.arguments[0]];
    const tile_shape shape = step.varying ? at.shape : tile_shape{1, 1};
    if (step.kept != 0 && target != last_target) {
      values_[self] = load_kept(step.kept, source, at, target);
    } else if (code.op == opcode::load) {
      values_[self] = load(source, at, step.varying, target);
    } else if (code.op == opcode::index) {
      count_off(source, at, shape, target);
    } else {
      draw(code, at, shape, target);
    }
    // Copies of a real element fill the last group, so that no lane meets a slow or undefined value.
    if (const std::int64_t spare = count - shape.size(); spare > 0) {
      kernels_.copy(code.type)(target + shape.size() * itemsize(code.type), {0, 1}, target, {0, 0},
                               {1, spare});
    }
  }
}

void interpreter::call(const instruction& code, unsigned varying, std::int64_t count,
                       std::byte* target) const {
  static_assert(custom_lanes == lanes);
  const void* arguments[max_custom_arguments];
  const auto operands = work_.operands_of(code);
  for (std::size_t i = 0; i < operands.size(); ++i) arguments[i] = values_[operands[i]];
  const host_function& function = work_.functions[code.arguments[0]]->host;
  function.loop(function.callable, target, arguments, varying, count);
}

const std::byte* interpreter::load(const accessor& input, const tile& at, bool varying,
                                   std::byte* target) const {
  const std::byte* first = tiles_.address_of(input, at);
  const tile_strides strides = tiles_.strides_of(input);
  // A reduction writes no input, so its last group may run on into the next rows. A user's function would see
  // them paired with the wrong values.
  const auto may_run_on = [&] {
    const int axis = tiles_.row_axis();
    const std::int64_t rows_after = work_.lengths[axis] - at.position[axis] - at.shape.rows;
    return work_.reduction && work_.functions.empty() && strides.column == 1 &&
           strides.row == work_.lengths[tiles_.column_axis()] && rows_after * strides.row >= lanes;
  };
  if (varying && is_flat(strides, at.shape) && (at.shape.size() % lanes == 0 || may_run_on())) return first;
  kernels_.copy(input.type)(target, {at.shape.columns, 1}, first, strides,
                            varying ? at.shape : tile_shape{1, 1});
  return target;
}

const std::byte* interpreter::load_kept(int number, const accessor& input, const tile& at,
                                        std::byte* target) {
  const std::byte* first = tiles_.address_of(input, at);
  auto& held = held_[number - 1];
  if (held.first != first || held.shape.columns != at.shape.columns || held.shape.rows != at.shape.rows) {
    kernels_.copy(input.type)(target, {at.shape.columns, 1}, first, tiles_.strides_of(input), at.shape);
    held = {first, at.shape};
  }
  return target;
}

void interpreter::count_off(const accessor& index, const tile& at, tile_shape shape,
                            std::byte* target) const {
  kernels_.indices(reinterpret_cast<std::int64_t*>(target), tiles_.offset_of(index, at),
                   tiles_.strides_of(index), shape);
}

void interpreter::draw(const instruction& code, const tile& at, tile_shape shape, std::byte* target) const {
  const accessor& index = work_.accessors[code.arguments[0]];
  const std::uint64_t* words = &work_.constants[code.arguments[1]];
  const kernel::philox_stream stream{words[0], words[1], words[2]};
  const draw_kernels draws = kernels_.draw(code.type);
  if (is_flat(tiles_.strides_of(index), shape)) {
    draws.consecutive(target, stream, tiles_.offset_of(index, at), shape.size());
  } else {
    count_off(index, at, shape, scratch_);
    draws.scattered(target, stream, reinterpret_cast<const std::int64_t*>(scratch_), shape.size());
  }
}

void interpreter::store(const tile& at) {
  const int last = work_.program.size() - 1;
  const bool direct = work_.results[0] == last && plan_.steps_[last].varying &&
                      at.shape.size() % lanes == 0 &&
                      is_flat(tiles_.strides_of(work_.accessors[0]), at.shape);
  execute(at, direct ? tiles_.address_of(work_.accessors[0], at) : nullptr);
  for (int i = 0; i < work_.results.size(); ++i) {
    const accessor& output = work_.accessors[i];
    const int result = work_.results[i];
    std::byte* first = tiles_.address_of(output, at);
    if (values_[result] == first) continue;
    const tile_strides strides =
        plan_.steps_[result].varying ? tile_strides{at.shape.columns, 1} : tile_strides{};
    kernels_.copy(output.type)(first, tiles_.strides_of(output), values_[result], strides, at.shape);
  }
}

tile_rows interpreter::compute(const tile& at, bool is_one_run) {
  if (work_.program.size() == 1 && work_.program[0].op == opcode::load) {
    // A reducer needs no whole groups, so it can read an array where it lies.
    const accessor& input = work_.accessors[work_.program[0].arguments[0]];
    const tile_strides strides = tiles_.strides_of(input);
    if (is_one_run ? is_flat(strides, at.shape) : strides.column == 1) {
      ahead_.advance();
      return {tiles_.address_of(input, at), strides.row};
    }
  }
  execute(at, nullptr);
  const int result = work_.results[0];
  if (plan_.steps_[result].varying) return {values_[result], at.shape.columns};
  kernels_.copy(work_.program[result].type)(scratch_, {0, 1}, values_[result], {0, 0}, {1, at.shape.size()});
  return {scratch_, at.shape.columns};
}

}  // namespace ingot::detail::host
