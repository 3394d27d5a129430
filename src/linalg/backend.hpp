#pragma once

#include "core/module.hpp"
#include "ingot/device.hpp"

namespace ingot::detail::dense {

class qr_backend;

/// LAPACK or cuSOLVER. Each family of solvers has its own interface, in the backend.hpp of its folder.
class INGOT_API linalg_backend : public backend {
 public:
  virtual qr_backend& qr() = 0;
  virtual class factor_backend& factors() = 0;
  virtual class spectral_library& spectra() = 0;
};

inline linalg_backend& library_on(device where) {
  return load<linalg_backend>(where.is_gpu() ? module_id::linalg_cuda : module_id::linalg_cpu);
}

}  // namespace ingot::detail::dense
