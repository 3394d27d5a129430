#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace ingot::cli {

class stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(clock::now() - start_).count(); }

 private:
  using clock = std::chrono::steady_clock;
  clock::time_point start_ = clock::now();
};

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
