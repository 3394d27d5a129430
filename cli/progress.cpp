#include "progress.hpp"
#include "core/stopwatch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace ingot::cli {

progress_line::progress_line() {
  if (::isatty(STDERR_FILENO) == 1) drawer_ = std::thread(&progress_line::draw_until_done, this);
}

progress_line::~progress_line() {
  if (!drawer_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    done_ = true;
  }
  finished_.notify_one();
  drawer_.join();
}

void progress_line::enter(std::string_view phase) {
  const std::lock_guard lock(mutex_);
  phase_ = phase;
}

void progress_line::draw_until_done() {
  using namespace std::chrono_literals;
  constexpr int width = 32;
  const detail::stopwatch clock;
  bool drawn = false;
  std::unique_lock lock(mutex_);
  while (!finished_.wait_for(lock, drawn ? 100ms : 500ms, [&] { return done_; })) {
    const std::string text = fmt::format("{}... {:.1f} s", phase_, clock.seconds());
    std::fputs(fmt::format("\r{:<{}}", text, width).c_str(), stderr);
    drawn = true;
  }
  if (drawn) std::fputs(fmt::format("\r{:<{}}\r", "", width).c_str(), stderr);
}

}  // namespace ingot::cli
