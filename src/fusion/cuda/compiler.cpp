#include "fusion/cuda/compiler.hpp"

#include <nvrtc.h>

#include <memory>
#include <vector>

#include "core/fail.hpp"
#include "kernel_headers.hpp"

namespace ingot::detail::cuda {
namespace {

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) fail<device_error>("compile", "NVRTC failed: {}", nvrtcGetErrorString(status));
}

std::vector<std::string> options_for(math_mode mode, int architecture) {
  // --minimal leaves out built-in headers, and NVRTC's own cache would only repeat ours; with it on,
  // flush-to-zero kernels have given wrong results.
  // Without contraction, each operation rounds as it would alone.
  return {fmt::format("--gpu-architecture=sm_{}", architecture),
          "--std=c++17",
          "--minimal",
          "--no-cache",
          "--device-as-default-execution-space",
          mode.fast ? "--use_fast_math" : "--fmad=false",
          fmt::format("--ftz={}", mode.flush_to_zero)};
}

/// The text that NVRTC gives through a size call and a content call.
template <class Size, class Content>
std::string fetch(nvrtcProgram program, Size size_of, Content content_of) {
  std::size_t size = 0;
  check(size_of(program, &size));
  std::string text(size, '\0');
  check(content_of(program, text.data()));
  return text;
}

}  // namespace

std::string compiler_version() {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  return fmt::format("NVRTC {}.{}", major, minor);
}

std::string compilation_key(const translation_unit& unit, int architecture) {
  return fmt::format("{} {} {}\n{}", compiler_version(), fmt::join(options_for(unit.mode, architecture), " "),
                     kernel_headers_hash, unit.source);
}

std::string compile(const translation_unit& unit, int architecture) {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, unit.source.c_str(), "fused.cu", std::size(kernel_headers_names),
                           kernel_headers_texts, kernel_headers_names));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> cleanup(&program, nvrtcDestroyProgram);

  const std::vector<std::string> options = options_for(unit.mode, architecture);
  std::vector<const char*> pointers;
  pointers.reserve(options.size());
  for (const std::string& option : options) pointers.push_back(option.c_str());
  if (nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data()) != NVRTC_SUCCESS) {
    fail<value_error>("compile", "the kernel's source has errors:\n{}",
                      fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  }
  return fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

}  // namespace ingot::detail::cuda
