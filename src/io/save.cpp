#include <string_view>

#include "core/atomic_file.hpp"
#include "ingot/io.hpp"
#include "ingot/views.hpp"
#include "io/npy_header.hpp"

namespace ingot {

void save(const std::string& path, const array& x) {
  // Column-major data is written as it lies, which needs no copy.
  const bool fortran_order = !x.is_contiguous() && transpose(x).is_contiguous();
  array stored = fortran_order ? transpose(x) : x;
  if (stored.device().is_gpu()) stored = stored.to(cpu);
  // The format has no bfloat16, and float32 holds each of its values exactly.
  if (stored.dtype() == bfloat16) stored = stored.astype(float32);
  if (!stored.is_contiguous()) stored = stored.copy();

  const std::string prefix = detail::format_npy_prefix(stored.dtype(), x.shape(), fortran_order);
  const std::string_view data(static_cast<const char*>(stored.data<const void>()),
                              static_cast<std::size_t>(stored.size() * itemsize(stored.dtype())));
  detail::write_by_rename("save", path, {prefix, data}, detail::durability::user_data);
}

}  // namespace ingot
