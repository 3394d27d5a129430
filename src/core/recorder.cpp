#include "core/fail.hpp"
#include "core/queue.hpp"

namespace ingot::detail {
namespace {

thread_local bool recording = false;

}  // namespace

void refuse_if_recording(std::string_view operation, std::string_view reason) {
  if (recording) fail<value_error>(operation, "it cannot be recorded, since {}", reason);
}

}  // namespace ingot::detail
