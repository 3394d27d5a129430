#include "linalg/qr/small_reflections.hpp"

#include <array>

#include "blas/routine/arguments.hpp"
#include "blas/routine/call.hpp"
#include "core/fail.hpp"
#include "ingot/views.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::dense {
namespace {

using kernel::qr::reflections;

/// Past this, LAPACK and products beat the plain loops.
constexpr std::int64_t cpu_stage_elements = 640;
/// What every GPU can give a block.
constexpr std::int64_t gpu_stage_bytes = 64 << 10;

/// More lanes shorten each step but waste more work, which suits few matrices. Each count is a kernel.
int lanes_for(const array& a) {
  if (!a.device().is_gpu()) return 1;
  const std::int64_t rows = a.shape(-2);
  if (matrix_count(a) < std::int64_t{4} * multiprocessors(a.device())) return rows <= 64 ? 4 : 16;
  return rows <= 64 ? 1 : rows <= 256 ? 4 : 16;
}

std::int64_t pitch_for(const array& a) {
  const int lanes = lanes_for(a);
  return (divide_up(a.shape(-2), lanes) | 1) * lanes;
}

kernel::qr::matrices matrices_of(const array& x, const void* data) {
  return {const_cast<void*>(data), x.strides()[x.ndim() - 2], x.strides().back(),
          static_cast<int>(x.shape(-1))};
}

/// To factor, the target is the packed array itself.
void run(reflection_task what, const array& packed, const array& taus, const array& target) {
  const bool factors = what == reflection_task::factor;
  const std::int64_t held = packed.shape(-1);
  const std::int64_t chunks = factors ? 1 : divide_up(target.shape(-1), stageable_columns(packed) - held);
  const std::int64_t chunk = factors ? 0 : divide_up(target.shape(-1), chunks);
  step call(factors ? "QR of small matrices" : "apply small reflectors", target.device());
  const reflections work{.what = what,
                         .rows = static_cast<int>(packed.shape(-2)),
                         .reflectors = static_cast<int>(taus.shape(-1)),
                         .pitch = static_cast<int>(pitch_for(packed)),
                         .chunk = static_cast<int>(chunk),
                         .chunks = factors ? 1 : divide_up(target.shape(-1), chunk),
                         .packed = matrices_of(packed, call.read<void>(packed)),
                         .target = matrices_of(target, call.write<void>(target)),
                         .taus = factors ? call.write<void>(taus) : const_cast<void*>(call.read<void>(taus)),
                         .items = pair_axes(packed, target, 2),
                         .tau_items = pair_axes(expand_dims(taus, -1), target, 2)};
  const std::int64_t blocks = matrix_count(target) * work.chunks;
  const std::int64_t elements = work.reflectors + (held + chunk) * work.pitch;
  if (call.on_gpu()) {
    const int lanes = lanes_for(packed);
    const std::int64_t threads =
        std::min<std::int64_t>(divide_up((factors ? held : chunk) * lanes, 32) * 32, reflections::threads);
    return call.launch(
        reflections_source(target.dtype(), lanes),
        {blocks, 1, static_cast<int>(threads), static_cast<int>(elements * itemsize(target.dtype()))}, &work);
  }
  visit_blas_type(target.dtype(), [&]<class T>() {
    const auto body = [&work](std::int64_t block) {
      std::array<T, cpu_stage_elements> stage;
      work.run<kernel::qr::crew<1>>(block, stage.data());
    };
    call.for_each_on_cpu(blocks, body, divide_up(default_grain, elements * work.reflectors));
  });
}

}  // namespace

std::int64_t stageable_columns(const array& a) {
  const std::int64_t room = a.device().is_gpu() ? gpu_stage_bytes / itemsize(a.dtype()) : cpu_stage_elements;
  return room / (pitch_for(a) + 1);
}

void factor_small(const array& a, const array& taus) { run(reflection_task::factor, a, taus, a); }

void reflect_small(reflection_task what, const array& reflectors, const array& taus, const array& target) {
  run(what, reflectors, taus, target);
}

std::string reflections_source(dtype type, int lanes) {
  return entry_point("linalg/kernel/qr_reflections.hpp",
                     fmt::format("qr::reflections_kernel<{}, {}>", kernel::source_name(type), lanes));
}

}  // namespace ingot::detail::dense
