#include "core/staged_copy.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/gpu_runtime.hpp"
#include "core/pool.hpp"

namespace ingot::detail {
namespace {

constexpr std::size_t piece_bytes = std::size_t{4} << 20;

void copy_on_all_threads(std::byte* destination, const std::byte* source, std::size_t bytes) {
  constexpr std::size_t share = std::size_t{64} << 10;
#pragma omp parallel for schedule(static)
  for (std::size_t at = 0; at < bytes; at += share) {
    std::memcpy(destination + at, source + at, std::min(share, bytes - at));
  }
}

/// A pinned buffer, with the end of the last copy that uses it.
class staging_buffer {
 public:
  staging_buffer() : memory_(pinned_pool().allocate("copy", piece_bytes, default_queue(cpu)), free_block) {}

  /// Waits for that copy.
  std::byte* when_idle() {
    if (copied_) cuda_runtime().synchronize(copied_.get());
    return memory_->data;
  }

  void start_copy(queue& stream, void* destination, const void* source, std::size_t bytes) {
    memory_->users.write(stream);
    cuda_runtime().copy(stream, destination, source, bytes);
    copied_.reset(cuda_runtime().record(stream, false));
  }

 private:
  static void destroy(CUevent_st* point) { cuda_runtime().destroy_event(point); }

  std::unique_ptr<block, decltype(&free_block)> memory_;
  std::unique_ptr<CUevent_st, decltype(&destroy)> copied_{nullptr, destroy};
};

}  // namespace

void upload(queue& stream, void* destination, const void* source, std::size_t bytes) {
  if (bytes < piece_bytes) return cuda_runtime().copy(stream, destination, source, bytes);
  staging_buffer buffers[2];
  for (std::size_t at = 0; at < bytes; at += piece_bytes) {
    staging_buffer& buffer = buffers[at / piece_bytes % 2];
    const std::size_t length = std::min(piece_bytes, bytes - at);
    std::byte* staged = buffer.when_idle();
    copy_on_all_threads(staged, static_cast<const std::byte*>(source) + at, length);
    buffer.start_copy(stream, static_cast<std::byte*>(destination) + at, staged, length);
  }
}

void download(queue& stream, void* destination, const void* source, std::size_t bytes) {
  if (bytes < piece_bytes) {
    cuda_runtime().copy(stream, destination, source, bytes);
    return cuda_runtime().synchronize(stream);
  }
  staging_buffer buffers[2];
  const auto buffer_for = [&](std::size_t at) -> staging_buffer& { return buffers[at / piece_bytes % 2]; };
  const auto fetch = [&](std::size_t at) {
    buffer_for(at).start_copy(stream, buffer_for(at).when_idle(), static_cast<const std::byte*>(source) + at,
                              std::min(piece_bytes, bytes - at));
  };
  fetch(0);
  for (std::size_t at = 0; at < bytes; at += piece_bytes) {
    if (at + piece_bytes < bytes) fetch(at + piece_bytes);
    copy_on_all_threads(static_cast<std::byte*>(destination) + at, buffer_for(at).when_idle(),
                        std::min(piece_bytes, bytes - at));
  }
}

}  // namespace ingot::detail
