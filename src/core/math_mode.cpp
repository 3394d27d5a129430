#include "ingot/math_mode.hpp"

#include <utility>

namespace ingot {
namespace {

thread_local math_mode scoped_mode;

}  // namespace

math_mode current_math_mode() { return scoped_mode; }

math_scope::math_scope(math_mode mode) : previous_(std::exchange(scoped_mode, mode)) {}
math_scope::~math_scope() { scoped_mode = previous_; }

}  // namespace ingot
