#pragma once

#include "core/node.hpp"
#include "core/recorder.hpp"
#include "core/static_vector.hpp"
#include "fusion/job.hpp"
#include "fusion/layout.hpp"

namespace ingot::detail {

/// A job holds on to its inputs and its custom functions.
inline constexpr int max_sources = max_accessors + max_operations + max_outputs;

/// Flattens expressions into a job. Use it under the graph lock.
class lowering {
 public:
  /// Stands for a value that cannot be had until blocker() has been evaluated.
  static constexpr int blocked = -1;

  /// `root_uses` is how often the expressions asked for have been computed before.
  lowering(job& work, const dims& shape, math_mode mode, int root_uses);

  /// Adds an output. All come before the first value. Its address is set later.
  void add_output(dtype type, const dims& output_shape, const dims& strides);
  /// Each of these returns an instruction's number.
  int value_of(node& source);
  int constant_value(const constant& value, dtype type);
  int converted(int value, dtype type);
  int unary(opcode op, int value, dtype result);
  /// Returns an accessor's number.
  int add_index(const layout& positions);

  node* blocker() const { return blocker_; }
  /// The owners of the memory that the job reads.
  const auto& sources() const { return sources_; }
  /// Notes that the job will run, and so will compute its pending nodes once more.
  void count_uses() const;

 private:
  /// The inside of a view of a pending array, whose indices are no longer those of the kernel.
  struct frame {
    node* viewed;
    int number;
  };
  struct remembered {
    const node* source;
    int frame_number;
    int value;
  };

  // Kept out of line, so that the common path needs no room for layouts.
  [[gnu::noinline]] int view_value(node& source, const layout* positions);
  [[gnu::noinline]] int value_in_view(const node& reader, node& operand, const layout& positions,
                                      const frame& inside);
  int compute(node& source, const layout* positions, const frame* inside);
  // One stack frame for each level, so that the CPU can predict the returns.
  [[gnu::noinline, gnu::flatten]] int formula_value(node& source, const layout* positions,
                                                    const frame* inside);
  [[gnu::noinline]] int generated_value(const node& source, const layout* positions);
  [[gnu::noinline]] int call(node& function, dtype result, const int* arguments, int count);
  bool must_stand_alone(const node& source) const;
  bool is_overused(const node& owner) const;
  bool would_change_rounding(const node& owner) const;
  bool is_dear_to_repeat(const node& owner) const;
  int apply(opcode op, dtype result, int* arguments, int count);
  int emit(opcode op, dtype type, int a, int b = 0, int c = 0);
  int add_accessor(const node& source, const layout* positions);
  int add_accessor(dtype type, std::int64_t origin, const dims& shape, const dims& strides);
  void set_strides(accessor& target, const dims& shape, const dims& strides) const;
  int block_on(node& owner);

  job& work_;
  const dims& shape_;
  std::int64_t size_ = 1;
  /// How often the expression being lowered has been computed before.
  int known_uses_;
  const recorder* recording_ = recorder::active();
  std::uint64_t visit_ = graph_lock::new_visit();
  int frames_ = 0;
  node* blocker_ = nullptr;
  static_vector<node*, max_sources> sources_;
  static_vector<node*, max_instructions> inlined_;
  static_vector<remembered, max_instructions> in_frames_;
};

/// Whether a pending node costs less to compute again than to read, as a fill or a range does.
bool is_cheap_generator(const node& owner);

}  // namespace ingot::detail
