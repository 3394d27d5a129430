#pragma once

namespace ingot::detail {

/// Has clear_caches() call this function, for a cache that is in no module.
void on_clear_caches(void (*clear)());

}  // namespace ingot::detail
