#include "ingot/dims.hpp"

#include <algorithm>
#include <ostream>

#include "core/fail.hpp"

namespace ingot {

void dims::make_room() {
  if (size_ == max_rank) detail::fail<shape_error>("shape", "an array has at most {} axes", max_rank);
  if (spill_ != nullptr) return;
  spill_ = new std::int64_t[max_rank];
  std::copy_n(local_.values, local_capacity, spill_);
}

void dims::insert(int position, std::int64_t value) {
  push_back(value);
  std::rotate(begin() + position, end() - 1, end());
}

void dims::erase(int position) {
  std::copy(begin() + position + 1, end(), begin() + position);
  --size_;
}

std::string to_string(const dims& values) {
  return fmt::format("({}{})", fmt::join(values.begin(), values.end(), ", "), values.size() == 1 ? "," : "");
}

std::ostream& operator<<(std::ostream& out, const dims& values) { return out << to_string(values); }

}  // namespace ingot
