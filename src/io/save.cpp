#include <string_view>

#include "core/atomic_file.hpp"
#include "ingot/io.hpp"
#include "ingot/views.hpp"
#include "io/npy.hpp"

namespace ingot {

detail::npy_image detail::make_npy_image(const array& x) {
  // Column-major data is written as it lies, which needs no copy.
  const bool fortran_order = !x.is_contiguous() && transpose(x).is_contiguous();
  array stored = fortran_order ? transpose(x) : x;
  if (stored.device().is_gpu()) stored = stored.to(cpu);
  // The format has no bfloat16, and float32 holds each of its values exactly.
  if (stored.dtype() == bfloat16) stored = stored.astype(float32);
  if (!stored.is_contiguous()) stored = stored.copy();

  const std::string_view data(static_cast<const char*>(stored.data<const void>()),
                              static_cast<std::size_t>(stored.size() * itemsize(stored.dtype())));
  return {format_npy_prefix(stored.dtype(), x.shape(), fortran_order), data, stored};
}

void save(const std::string& path, const array& x) {
  const detail::npy_image image = detail::make_npy_image(x);
  detail::write_by_rename("save", path, {image.prefix, image.data}, detail::durability::user_data);
}

}  // namespace ingot
