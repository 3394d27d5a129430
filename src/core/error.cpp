#include "ingot/error.hpp"

namespace ingot::detail {

std::optional<error> run_and_catch(void (*call)(void*), void* context) {
  try {
    call(context);
  } catch (const error& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return memory_error("attempt: out of host memory");
  }
  return std::nullopt;
}

void rethrow(const error& failure) {
  switch (failure.code()) {
    case error_code::shape: throw shape_error(failure.what());
    case error_code::index: throw index_error(failure.what());
    case error_code::type: throw type_error(failure.what());
    case error_code::value: throw value_error(failure.what());
    case error_code::size: throw size_error(failure.what());
    case error_code::memory: throw memory_error(failure.what());
    case error_code::device: throw device_error(failure.what());
    case error_code::module: throw module_error(failure.what());
    case error_code::file: throw file_error(failure.what());
    case error_code::singular: throw singular_error(failure.what());
    case error_code::convergence: throw convergence_error(failure.what());
  }
  throw error(failure);
}

}  // namespace ingot::detail
