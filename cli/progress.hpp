#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace ingot::cli {

/// One line on standard error with the phase and the time so far, erased at the end of the scope. It shows
/// only on a terminal, and only once the work has proved long.
class progress_line {
 public:
  progress_line();
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line();

  void enter(std::string_view phase);

 private:
  void draw_until_done();

  std::mutex mutex_;
  std::condition_variable finished_;
  std::string phase_;
  bool done_ = false;
  std::thread drawer_;
};

}  // namespace ingot::cli
