#pragma once

namespace ingot::detail {

/// The one T of this library or module. It is never destroyed, so arrays in static storage can use it at
/// exit.
template <class T>
T& immortal() {
  static T* const instance = new T;
  return *instance;
}

}  // namespace ingot::detail
