#pragma once

#include "core/dispatch.hpp"
#include "ingot/dtype.hpp"
#include "linalg/kernel/spectra_arguments.hpp"

// simd/spectra.cpp is compiled once for each instruction set.
namespace ingot::detail::host {

struct spectra_kernel {
  /// Solves `lanes` matrices from `first`, or those that are left. The scratch holds aligned vectors.
  void (*solve)(const kernel::spectra::batch& work, kernel::i64 first, void* scratch);
  int lanes;
};

INGOT_FOR_EACH_CPU(spectra_kernel find_spectra(kernel::spectra::problem kind, dtype type);)

}  // namespace ingot::detail::host
