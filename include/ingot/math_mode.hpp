#pragma once

#include "ingot/export.hpp"

// Trading accuracy for speed in fused work.
namespace ingot {

/// How fused floating-point work is done. An array keeps the mode that was in force when it was made.
struct math_mode {
  /// Allows contraction into fused multiply-adds, and the GPU's approximate float32 functions.
  bool fast = false;
  /// Treats subnormal float32 operands and results as zero.
  bool flush_to_zero = false;

  friend bool operator==(math_mode a, math_mode b) = default;
};

/// This thread's innermost math_scope. The default is accurate: IEEE arithmetic, each operation rounded.
INGOT_API math_mode current_math_mode();

/// Sets this thread's math mode until the end of the scope.
class INGOT_API math_scope {
 public:
  explicit math_scope(math_mode mode);
  math_scope(const math_scope&) = delete;
  math_scope& operator=(const math_scope&) = delete;
  ~math_scope();

 private:
  math_mode previous_;
};

}  // namespace ingot
