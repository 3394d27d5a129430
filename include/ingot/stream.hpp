#pragma once

#include "ingot/device.hpp"
#include "ingot/export.hpp"

struct CUstream_st;  // cudaStream_t points to this

// Streams and events, which order the work on a device.
namespace ingot {

namespace detail {
struct queue;
struct marker;
}  // namespace detail

class event;

/// A shared handle to an ordered queue of work. On the CPU, work ends before its call returns.
class INGOT_API stream {
 public:
  /// A new stream.
  explicit stream(ingot::device where = default_device());
  /// Borrows the caller's cudaStream_t, which must outlive this handle and its copies.
  stream(CUstream_st* native, ingot::device where);

  stream(const stream& other) noexcept;
  stream& operator=(const stream& other) noexcept;
  ~stream();

  ingot::device device() const;
  /// The cudaStream_t; null on the CPU.
  CUstream_st* native() const;
  /// Blocks until the work issued so far has ended. Pending expressions stay pending: see eval().
  void synchronize() const;
  /// Later work on this stream starts after `point`.
  void wait(const event& point) const;

  friend bool operator==(const stream& a, const stream& b) = default;

 private:
  friend class stream_scope;
  friend class event;
  friend stream current_stream(ingot::device where);

  explicit stream(detail::queue* queue) noexcept;

  detail::queue* queue_;
};

/// This thread's innermost stream_scope for the device, else the device's default stream.
INGOT_API stream current_stream(device where = default_device());

/// Makes a stream this thread's current one for its device until the end of the scope.
class INGOT_API stream_scope {
 public:
  explicit stream_scope(const stream& current);
  stream_scope(const stream_scope&) = delete;
  stream_scope& operator=(const stream_scope&) = delete;
  ~stream_scope();

 private:
  stream current_;
  detail::queue* previous_;
};

/// A point in a stream: the end of the work issued on it before the event was made.
class INGOT_API event {
 public:
  explicit event(const stream& on = current_stream());
  event(const event& other) noexcept;
  event& operator=(const event& other) noexcept;
  ~event();

  bool done() const;
  void synchronize() const;
  /// Waits for both events, which must be of one device, and gives the time between them.
  double seconds_since(const event& start) const;

 private:
  friend class stream;

  detail::marker* marker_;
};

/// Blocks until the work issued on the device's current stream has ended.
INGOT_API void synchronize(device where = default_device());

}  // namespace ingot
