#pragma once

#include <optional>

#include "ingot/array.hpp"

namespace ingot::detail::dense::qr {

/// A thin QR in which Q is `basis` times `finish`, a small matrix whose condition is at most 2.
struct thin_factors {
  /// It may be the factored array itself.
  array basis;
  array finish;
  array r;
};

/// Whether a is so tall and so large that cholesky_qr() beats reflections.
bool suits_cholesky_qr(const array& a);

/// QR from the Cholesky factors of Gram matrices, which is all products. It waits for the device once a pass.
/// Gives nothing if it breaks down for any matrix of the batch, as it may for a singular one.
std::optional<thin_factors> cholesky_qr(const array& a);

}  // namespace ingot::detail::dense::qr
