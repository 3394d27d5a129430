#include "build_id.hpp"

#include "core/module.hpp"

namespace ingot::detail {

const char* build_id() { return INGOT_BUILD_ID; }
const char* build_version() { return INGOT_VERSION; }

}  // namespace ingot::detail
