#include "linalg/backend.hpp"
#include "linalg/cpu/lapack.hpp"
#include "linalg/factor/backend.hpp"
#include "linalg/qr/backend.hpp"
#include "linalg/spectral/backend.hpp"

namespace ingot::detail::dense {
namespace {

class lapack final : public linalg_backend {
 public:
  qr_backend& qr() override { return qr_library(); }
  factor_backend& factors() override { return lapack_factors(); }
  spectral_library& spectra() override { return lapack_spectra(); }
  std::string describe() const override {
    lapack_int major = 0;
    lapack_int minor = 0;
    lapack_int patch = 0;
    LAPACKE_ilaver(&major, &minor, &patch);
    return fmt::format("LAPACK {}.{}.{}", major, minor, patch);
  }
};

}  // namespace
}  // namespace ingot::detail::dense

INGOT_DEFINE_MODULE(ingot::detail::dense::lapack);
