#include "linalg/backend.hpp"
#include "linalg/cuda/cusolver.hpp"
#include "linalg/factor/backend.hpp"
#include "linalg/qr/backend.hpp"
#include "linalg/spectral/backend.hpp"

namespace ingot::detail::dense {
namespace {

class cusolver final : public linalg_backend {
 public:
  qr_backend& qr() override { return qr_library(); }
  factor_backend& factors() override { return cusolver_factors(); }
  spectral_library& spectra() override { return cusolver_spectra(); }
  std::string describe() const override {
    return fmt::format("cuSOLVER {}.{}", CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR);
  }
};

}  // namespace
}  // namespace ingot::detail::dense

INGOT_DEFINE_MODULE(ingot::detail::dense::cusolver);
