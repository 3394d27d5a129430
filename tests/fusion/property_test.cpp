#include <memory>
#include <set>

#include "fusion/elementwise_table.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

/// The naive model of an array: shared memory, and the place in it of each element.
struct eager_array {
  ig::dtype type;
  ig::dims shape;
  std::shared_ptr<numbers> memory;
  std::vector<std::int64_t> places;

  explicit eager_array(const host_array& values)
      : type(values.type),
        shape(values.shape),
        memory(std::make_shared<numbers>(values.values)),
        places(positions(shape, row_major_strides(shape))) {
    for (number& value : *memory) value = round_to(type, value);
  }

  host_array read() const {
    return tabulate(type, shape, [&](std::int64_t i) { return (*memory)[places[i]]; });
  }

  void write(const host_array& values) const {
    const host_array spread = converted(broadcast(eager_array(values).read(), shape), type);
    for (std::size_t i = 0; i < places.size(); ++i) (*memory)[places[i]] = spread.values[i];
  }

  bool repeats_elements() const { return std::set(places.begin(), places.end()).size() < places.size(); }

  /// A view, by strides over this array's row-major order.
  eager_array view(const ig::dims& lengths, const ig::dims& strides, std::int64_t first = 0) const {
    eager_array result = *this;
    result.shape = lengths;
    result.places = positions(lengths, strides, first);
    for (std::int64_t& place : result.places) place = places[place];
    return result;
  }
};

/// One value of a program, in the library and in the model.
struct twin {
  ig::array real;
  eager_array model;
  std::string text;
};

bool broadcasts_to(const ig::dims& from, const ig::dims& to) {
  if (from.size() > to.size()) return false;
  for (int back = 1; back <= from.size(); ++back) {
    const std::int64_t length = from[from.size() - back];
    if (length != 1 && length != to[to.size() - back]) return false;
  }
  return true;
}

/// Runs random statements on both sides, and keeps their text to show when they disagree.
class random_program {
 public:
  // Most programs are tiny. Some have rows that span several vectors and blocks.
  explicit random_program(std::uint64_t seed) : engine_(seed), side_(seed % 16 == 15 ? 37 : 2 + seed % 3) {}

  testing::AssertionResult run(int statements) {
    for (int i = 0; i < statements && agrees_; ++i) statement();
    while (!variables_.empty() && agrees_) {
      compare(variables_.back());
      variables_.pop_back();
    }
    return agrees_ << "\n" << log_;
  }

 private:
  int below(std::int64_t bound) { return static_cast<int>(engine_() % bound); }
  twin& any_variable() { return variables_[below(std::ssize(variables_))]; }

  ig::dtype any_type() {
    constexpr ig::dtype types[] = {ig::int32, ig::int32,   ig::float32, ig::float32,
                                   ig::int8,  ig::float16, ig::float64};
    return types[below(std::ssize(types))];
  }

  twin fresh(const ig::dims& shape) {
    const ig::dtype type = any_type();
    const std::string text = std::string(ig::to_string(type)) + ig::to_string(shape);
    if (below(4) == 0) {
      const ig::array ramp = ig::reshape(ig::arange(element_count(shape)), shape).astype(type);
      return {ramp, eager_array(counting(shape, type)), "ramp " + text};
    }
    const host_array values = sample(type, shape, engine_(), domain::small);
    return {upload(values), eager_array(values), text};
  }

  twin view_of(twin x) {
    ig::dims shape = x.model.shape;
    ig::dims strides = row_major_strides(shape);
    if (shape.empty()) return x;
    const int axis = below(shape.size());
    const std::int64_t length = shape[axis];
    const std::int64_t stride = strides[axis];
    std::vector<ig::subscript> subscripts(axis, ig::slice());
    const auto made = [&](const ig::array& view, std::int64_t first, const std::string& how) {
      return twin{view, x.model.view(shape, strides, first),
                  how + "[axis " + std::to_string(axis) + "](" + x.text + ")"};
    };
    switch (below(7)) {
      case 0: strides[axis] = -stride; return made(ig::flip(x.real, axis), (length - 1) * stride, "flip");
      case 1:
      case 2:
        std::ranges::reverse(shape);
        std::ranges::reverse(strides);
        return made(ig::transpose(x.real), 0, "transpose");
      case 3: {
        const int start = below(length);
        const int step = 1 + below(2);
        shape[axis] = 1 + below((length - start + step - 1) / step);
        strides[axis] *= step;
        subscripts.emplace_back(ig::slice(start, start + shape[axis] * step, step));
        return made(x.real.at(subscripts), start * stride,
                    "slice " + ig::to_string({start, shape[axis], step}));
      }
      case 4: {
        const int position = below(length);
        shape.erase(axis);
        strides.erase(axis);
        subscripts.emplace_back(position);
        return made(x.real.at(subscripts), position * stride, "index " + std::to_string(position));
      }
      case 5:
        if (shape.size() > 2) return x;
        shape.insert(0, 2);
        strides.insert(0, 0);
        return made(ig::broadcast_to(x.real, shape), 0, "broadcast");
      default:
        // Only a contiguous array is sure to reshape to a view.
        if (x.model.places != positions(shape, strides, x.model.places[0])) return x;
        std::ranges::reverse(shape);
        strides = row_major_strides(shape);
        return made(ig::reshape(x.real, shape), 0, "reshape");
    }
  }

  twin any_view() {
    twin x = any_variable();
    while (below(2) == 0) x = view_of(std::move(x));
    return x;
  }

  static twin apply(const char* name, const twin& a, const twin& b) {
    const elementwise_rule& rule = rule_named(name);
    return {rule.call({a.real, b.real}), eager_array(rule.reference({a.model.read(), b.model.read()})),
            std::string(name) + "(" + a.text + (rule.arity == 2 ? ", " + b.text : "") + ")"};
  }

  static twin cast(twin x, ig::dtype type) {
    return {std::move(x.real).astype(type), eager_array(converted(x.model.read(), type)),
            ig::to_string(type) + ("(" + x.text + ")")};
  }

  /// An expression that broadcasts to `shape`.
  twin expression(const ig::dims& shape, int depth) {
    if (depth == 0) {
      for (int attempt = 0; attempt < 8; ++attempt) {
        twin x = any_view();
        if (broadcasts_to(x.model.shape, shape)) return x;
      }
      return fresh(shape);
    }
    twin a = expression(shape, below(depth));
    switch (below(8)) {
      case 0: return cast(std::move(a), any_type());
      case 1: return apply(below(2) == 0 ? "negative" : "abs", a, a);
      case 2: {
        const int literal = below(7) - 3;
        const host_array sum =
            rule_named("add").reference({a.model.read(), {a.model.type, {}, {number(literal)}}});
        return {std::move(a.real) + literal, eager_array(sum),
                "(" + a.text + " + " + std::to_string(literal) + ")"};
      }
      case 3: {
        twin view = view_of(a);
        return broadcasts_to(view.model.shape, shape) ? view : a;
      }
      default: {
        constexpr const char* names[] = {"add", "subtract", "multiply", "minimum", "maximum"};
        const char* name = names[below(std::ssize(names))];
        return apply(name, a, expression(shape, below(depth)));
      }
    }
  }

  twin reduction() {
    const twin x = expression(any_variable().model.shape, 2);
    if (x.model.shape.empty()) return x;
    const int axis = below(x.model.shape.size());
    const host_array largest = map_axes(x.model.read(), {axis}, x.model.type, [](const numbers& run) {
      return *std::ranges::max_element(
          run, [](number a, number b) { return !is_nan(a) && !(a.real() >= b.real()); });
    });
    return {ig::max(x.real, {.axis = axis}), eager_array(largest),
            "max[axis " + std::to_string(axis) + "](" + x.text + ")"};
  }

  void write() {
    twin target = any_view();
    twin source = expression(target.model.shape, below(3));
    if (is_inexact(source.model.type) && !is_inexact(target.model.type))
      source = cast(std::move(source), target.model.type);
    const bool adds = below(2) == 0;
    log_ += target.text + (adds ? " += " : " <- ") + source.text + "\n";
    const auto outcome = ig::attempt([&] {
      if (adds) {
        target.real += std::move(source.real);
      } else {
        target.real.assign(std::move(source.real));
      }
    });
    if (static_cast<bool>(outcome) == target.model.repeats_elements()) {
      agrees_ = testing::AssertionFailure() << (outcome ? "the write was allowed" : outcome.error().what());
    } else if (outcome) {
      const host_array values = source.model.read();
      target.model.write(adds ? rule_named("add").reference({target.model.read(), values}) : values);
    }
  }

  void define(twin value) {
    const std::string name = "v" + std::to_string(defined_++);
    log_ += name + " = " + std::exchange(value.text, name) + "\n";
    variables_.push_back(std::move(value));
  }

  void compare(const twin& x) {
    log_ += "read " + x.text + "\n";
    agrees_ = matches(x.real, x.model.read());
  }

  void statement() {
    const int choice = variables_.size() < 2 ? 0 : below(16);
    if (choice == 0) return define(fresh({side_, side_}));
    if (choice <= 4) return define(expression(any_variable().model.shape, 1 + below(3)));
    if (choice <= 6) return define(any_view());
    if (choice == 7) return define(reduction());
    if (choice <= 11) return write();
    if (choice == 12) return compare(any_view());
    twin& x = any_variable();
    if (choice == 13) {
      const twin& y = any_variable();
      log_ += "eval " + x.text + ", " + y.text + "\n";
      ig::eval(x.real, y.real);
    } else {
      log_ += "drop " + x.text + "\n";
      std::swap(x, variables_.back());
      variables_.pop_back();
    }
  }

  std::mt19937_64 engine_;
  std::uint64_t side_;
  std::vector<twin> variables_;
  int defined_ = 0;
  std::string log_;
  testing::AssertionResult agrees_ = testing::AssertionSuccess();
};

DEVICE_SUITE(RandomPrograms);

/// Nearly every statement is a new kernel, so a GPU runs few programs. What is deferred, and until when,
/// is decided by code that both devices share.
void run_programs(std::uint64_t first_seed, int statements) {
  const int count = ig::default_device().is_gpu() ? 200 / statements : 15000 / statements;
  for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    const work_meter meter;
    ASSERT_TRUE(random_program(seed).run(statements)) << "seed " << seed;
    ASSERT_EQ(meter.bytes_held(), 0) << "seed " << seed << " leaks";
  }
}

TEST_P(RandomPrograms, ShortOnesMatchAnEagerModel) { run_programs(0, 12); }
TEST_P(RandomPrograms, MediumOnesMatchAnEagerModel) { run_programs(10'012, 30); }
TEST_P(RandomPrograms, LongOnesMatchAnEagerModel) { run_programs(20'014, 100); }

}  // namespace
}  // namespace ingot_test
