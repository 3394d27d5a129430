#pragma once

#include <functional>

namespace ingot_test {

/// Calls body(0) to body(count - 1) on threads that start together, with the caller's default device.
void run_together(int count, const std::function<void(int)>& body);

/// Queues milliseconds of work on a GPU's current stream, so that the host runs ahead of what follows.
/// Repeat a race a few times: its first round waits for the compiler.
void keep_stream_busy();

}  // namespace ingot_test
