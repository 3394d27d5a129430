#pragma once

#include <string>

#include "core/module.hpp"
#include "fusion/job.hpp"

// What a device supplies. Both take a job with simplified axes, which they may rearrange.
namespace ingot::detail {

void run_on_cpu(job& work);

class INGOT_API fusion_backend : public backend {
 public:
  virtual void launch(job& work) = 0;
  /// Generates and compiles the job's kernel for an architecture such as 90, which needs no GPU.
  /// Returns the machine code.
  virtual std::string compile(job& work, int architecture) = 0;
};

/// Lets a test see each job that this thread runs, after it has run. Null removes the observer.
INGOT_API void observe_jobs(void (*observer)(job& work));

}  // namespace ingot::detail
