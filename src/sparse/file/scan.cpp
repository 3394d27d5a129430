#include "sparse/file/scan.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "parallel/threads.hpp"

namespace ingot::detail::sparse {
namespace {

/// Each thread reads a block, parses it while others read, and then waits for its turn to count it. Counting
/// in order gives each block its line numbers, and makes the error the same on any number of threads.
class scanner {
 public:
  explicit scanner(market_file& file) : file_(file), header_(file.header), lines_(file.size_line) {}

  void work(const std::function<void(const entry_block&)>& keep) {
    const text_source::buffer space = text_source::make_buffer();
    entry_block block;
    while (!failed_) {
      std::int64_t ticket = 0;
      std::string_view text;
      std::exception_ptr failure;
      try {
        std::unique_lock reading(reading_);
        ticket = tickets_++;
        text = file_.text.next(space, std::move(reading));
        if (!text.empty()) parse_entries(text, header_, block);
      } catch (...) {
        failure = std::current_exception();
      }
      const bool wanted = in_turn(ticket, [&] {
        if (failure) std::rethrow_exception(failure);
        if (!text.empty()) count(block);
      });
      if (!wanted || text.empty()) return;
      keep(block);
    }
  }

  void finish() const {
    if (entries_ == header_.entries) return;
    file_.text.fail_at(lines_, "the file ends after {} of the {} entries that line {} announces", entries_,
                       header_.entries, file_.size_line);
  }

 private:
  /// Calls `step` after those of all earlier tickets. False, with no call, if one of them threw.
  template <class Step>
  bool in_turn(std::int64_t ticket, Step step) {
    std::unique_lock counting(counting_);
    turn_changed_.wait(counting, [&] { return turn_ == ticket || failed_; });
    if (failed_) return false;
    ++turn_;
    turn_changed_.notify_all();
    try {
      step();
    } catch (...) {
      failed_ = true;
      throw;
    }
    return true;
  }

  void count(entry_block& block) {
    const auto room = static_cast<std::size_t>(header_.entries - entries_);
    if (header_.format == file_format::array && header_.symmetry == file_symmetry::hermitian) {
      check_array_diagonal(block);
    }
    if (block.entries.size() > room) {
      file_.text.fail_at(lines_ + block.entries[room].line, "more entries than the {} that line {} announces",
                         header_.entries, file_.size_line);
    }
    if (block.fault) file_.text.fail_at(lines_ + block.lines, "{}", *block.fault);
    block.lines_before = std::exchange(lines_, lines_ + block.lines);
    block.entries_before = std::exchange(entries_, entries_ + std::ssize(block.entries));
  }

  /// Where an array file's diagonal lies is known only now.
  void check_array_diagonal(const entry_block& block) {
    for (; column_ < header_.cols; ++column_) {
      const auto at = static_cast<std::size_t>(listed_before(header_, column_) - entries_);
      if (at >= block.entries.size()) return;
      if (const char* cause = diagonal_fault(header_.symmetry, block.entries[at])) {
        file_.text.fail_at(lines_ + block.entries[at].line, "{}", cause);
      }
    }
  }

  market_file& file_;
  const file_header& header_;
  std::atomic<bool> failed_ = false;

  std::mutex reading_;
  std::int64_t tickets_ = 0;

  std::mutex counting_;
  std::condition_variable turn_changed_;
  std::int64_t turn_ = 0;
  std::int64_t lines_;
  std::int64_t entries_ = 0;
  std::int64_t column_ = 0;
};

}  // namespace

void scan_entries(market_file& file, const std::function<void(const entry_block&)>& keep) {
  scanner shared(file);
  for_ranges(file.text.in_last_block() ? 1 : cpu_threads(), 1,
             [&](std::int64_t /*first*/, std::int64_t /*end*/) { shared.work(keep); });
  shared.finish();
}

}  // namespace ingot::detail::sparse
