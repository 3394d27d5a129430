#include "fusion/kernel/convert.hpp"
#include "ingot/dtype.hpp"

namespace ingot {

half::half(double value) : bits(kernel::convert<kernel::f16>(value).bits) {}
half::operator float() const { return kernel::widen(kernel::f16{bits}); }

bhalf::bhalf(double value) : bits(kernel::convert<kernel::bf16>(value).bits) {}
bhalf::operator float() const { return kernel::widen(kernel::bf16{bits}); }

}  // namespace ingot
