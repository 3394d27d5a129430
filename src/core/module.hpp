#pragma once

#include <cstdint>
#include <string>

#include "ingot/export.hpp"

// Modules are shared objects in the folder `ingot` beside libingot, each opened on first use and never
// closed.
namespace ingot::detail {

enum class module_id : std::uint8_t {
  core_cuda,
  fusion_cuda,
  blas_cpu,
  blas_cuda,
  blas_hopper,
  linalg_cpu,
  linalg_cuda,
  direct_suitesparse,
  direct_mumps,
  direct_cuda,
  order_cpu,
  random_curand,
  sort_cpu,
  fft_cpu,
  fft_cuda,
  nn_cpu,
  nn_cuda,
  jpeg_cpu,
  jpeg_cuda,
  jpeg2000_cpu,
  jpeg2000_cuda,
  distributed_cuda,
  zip_cpu
};

/// The base of each area's back-end interface.
class INGOT_API backend {
 public:
  backend() = default;
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  /// The library underneath, with its version.
  virtual std::string describe() const = 0;
  /// Frees whatever the back end keeps only for speed.
  virtual void clear_caches() {}
};

/// What a module's one exported symbol, ingot_module, points to. Its layout never changes.
struct module_entry {
  const char* (*build_id)();
  /// Throws ingot::error if the back end cannot work on this machine.
  backend* (*open)();
};

/// A hash of the headers that libingot and its modules must agree on.
const char* build_id();
const char* build_version();

/// Null if the module cannot be loaded; module_problem() then says why.
INGOT_API backend* try_load_module(module_id id);
std::string module_problem(module_id id);
/// Throws module_error, with what to install, if the module cannot be loaded.
INGOT_API backend& load_module(module_id id);

template <class Interface>
Interface& load(module_id id) {
  return static_cast<Interface&>(load_module(id));
}

void clear_module_caches();

}  // namespace ingot::detail

#define INGOT_DEFINE_MODULE(Backend)                                      \
  extern "C" INGOT_API const ingot::detail::module_entry ingot_module = { \
      ingot::detail::build_id, []() -> ingot::detail::backend* { return new (Backend); }}
