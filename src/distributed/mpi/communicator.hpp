#pragma once

#include <mpi.h>

#include <functional>
#include <string_view>

#include "ingot/dims.hpp"

namespace ingot::detail::distributed {

/// False once MPI has been finalised, when nothing of it may be freed.
bool mpi_is_running();

/// Ingot's own copy of a communicator, so that its messages never meet the program's.
class communicator {
 public:
  /// Initialises MPI if no one has.
  explicit communicator(MPI_Comm given);
  communicator(const communicator&) = delete;
  communicator& operator=(const communicator&) = delete;
  ~communicator();

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// As engine::together().
  void together(std::string_view operation, std::string_view arguments,
                const std::function<void()>& work) const;
  /// The same, and tells every rank whether `work` returned true on any.
  bool any_together(std::string_view operation, std::string_view arguments,
                    const std::function<bool()>& work) const;
  dims broadcast(const dims& values, int root) const;

  /// While it lives, this rank's thread pools keep to its share of the machine's cores. By default each rank
  /// would start a thread for every core, and all would crawl.
  class fair_threads {
   public:
    explicit fair_threads(const communicator& ranks);
    fair_threads(const fair_threads&) = delete;
    fair_threads& operator=(const fair_threads&) = delete;
    ~fair_threads();

   private:
    int openmp_;
    int openblas_;
  };

 private:
  std::string broadcast(std::string text, int root) const;

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int share_of_cores_ = 1;
};

}  // namespace ingot::detail::distributed
