#pragma once

#include "docs/support/probe.hpp"

namespace ingot_test::support {

/// Calls that reach the blocked, threaded and many-level methods, which the probes of 8 elements do not.
probes larger_probes();

}  // namespace ingot_test::support
