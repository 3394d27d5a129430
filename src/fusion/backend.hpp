#pragma once

#include <string>
#include <string_view>

#include "core/module.hpp"
#include "fusion/job.hpp"

// What a device supplies. Both take a job with simplified axes, which they may rearrange.
namespace ingot::detail {

void run_on_cpu(job& work);

struct launch_shape {
  std::int64_t blocks = 1;
  /// The grid's second dimension.
  std::int64_t rows = 1;
  int threads = 256;
  /// Dynamic shared memory.
  int shared_bytes = 0;
  /// Whether all blocks must run at once, so that they can wait for each other.
  bool cooperative = false;
};

/// CUDA source that is compiled at run time, through the same caches as fused kernels. It may include the
/// headers in fusion/kernel, and defines `extern "C" __global__ void ingot_kernel(one argument)`.
struct kernel_source {
  /// Text in static storage, such as a file of templates. Its address stands for it in the cache.
  const char* library;
  /// A few lines after it that choose the types and sizes.
  std::string_view instance;
};

class INGOT_API fusion_backend : public backend {
 public:
  virtual void launch(job& work) = 0;
  /// Generates and compiles the job's kernel for an architecture such as 90, which needs no GPU.
  /// Returns the machine code.
  virtual std::string compile(job& work, int architecture) = 0;

  /// The same two for another area's own kernel.
  virtual void launch(queue& stream, const kernel_source& source, const launch_shape& shape,
                      const void* argument) = 0;
  virtual std::string compile(const kernel_source& source, int architecture) = 0;
  /// A word on the GPU that each of the queue's kernels finds zero, and must leave so.
  virtual std::uint32_t* counter_of(queue& stream) = 0;
};

/// Lets a test see each job that this thread runs, after it has run. Null removes the observer.
INGOT_API void observe_jobs(void (*observer)(job& work));

}  // namespace ingot::detail
