#pragma once

#include "blas/kernel/small_triangular.hpp"

namespace ingot::kernel::blas {

template <class T, int Order, bool Solve>
struct triangular_kernel : triangular_blocks {
  struct alignas(16) packed_triangle {
    T at[triangle_bytes(Order, sizeof(T)) / sizeof(T)];
  };
  static constexpr int pitch = column_pitch(Order);
  static constexpr u32 entries = Order * (Order + 1) / 2;

  struct entry {
    u32 row;
    u32 column;
  };

  /// Numbers a triangle's entries along its rows or its columns. A short line and a long one have Order + 1.
  static INGOT_FN entry entry_at(u32 number, bool by_rows) {
    const u32 pair = number / (Order + 1);
    const u32 place = number % (Order + 1);
    const entry found = place <= pair ? entry{pair, place} : entry{Order - 1 - pair, place - pair - 1};
    return by_rows ? found : entry{Order - 1 - found.column, Order - 1 - found.row};
  }

  struct transfer {
    bool wanted;
    const T* from;
    T* to;
  };

  /// The block makes the transfers locate(0) to locate(count - 1), with several loads in flight in each
  /// thread.
  template <class Locate>
  static INGOT_FN void copy(int count, Locate locate) {
    constexpr int depth = 8;
    INGOT_ROLLED
    for (int first = threadIdx.x; first < count; first += depth * threads) {
      T held[depth];
      T* places[depth];
      bool wanted[depth];
      INGOT_UNROLL
      for (int i = 0; i < depth; ++i) {
        const int index = first + i * threads;
        const transfer next = locate(index < count ? index : first);
        wanted[i] = index < count && next.wanted;
        places[i] = next.to;
        if (wanted[i]) held[i] = *next.from;
      }
      INGOT_UNROLL
      for (int i = 0; i < depth; ++i) {
        if (wanted[i]) *places[i] = held[i];
      }
    }
  }

  INGOT_FN void transform(const packed_triangle& triangle, T* column, i64 stride) const {
    pack<T, 1> rows[Order];
    INGOT_UNROLL
    for (int i = 0; i < Order; ++i) rows[i].at[0] = column[i * stride];
    INGOT_UNROLL
    for (int i = 0; i < Order; ++i) rows[i].at[0] = work.prepared(rows[i].at[0]);
    apply_triangle<Solve>(
        Order, work.unit_diagonal, [&](int i, int j) { return triangle.at[i * (i + 1) / 2 + j]; }, rows);
    INGOT_UNROLL
    for (int i = 0; i < Order; ++i) column[i * stride] = work.mirrored(rows[i].at[0]);
  }

  INGOT_FN void operator()() const {
    extern __shared__ __align__(16) u8 triangular_memory[];
    __shared__ pack<i64, 2> starts[threads];
    auto* const triangles = reinterpret_cast<packed_triangle*>(triangular_memory);
    T* const stage = reinterpret_cast<T*>(triangles + items);

    const u32 group = blockIdx.x / static_cast<u32>(blocks_across);
    const i64 first_item = i64{group} * items;
    const i64 first_column = (blockIdx.x - group * blocks_across) << width_bits;
    const int own_items = op::minimum(i64{items}, work.count - first_item);
    const int own_columns = op::minimum(i64{1} << width_bits, work.columns - first_column);
    const int thread = threadIdx.x;
    if (thread < own_items) starts[thread] = work.items.offsets(first_item + thread);
    __syncthreads();

    const bool by_rows = op::abs(work.a_column_stride) <= op::abs(work.a_row_stride);
    copy(own_items * entries, [&](u32 index) {
      const u32 item = index / entries;
      const auto [i, j] = entry_at(index % entries, by_rows);
      const i64 offset = starts[item].at[0] + i * work.a_row_stride + j * work.a_column_stride;
      return transfer{true, static_cast<const T*>(work.a) + offset, triangles[item].at + i * (i + 1) / 2 + j};
    });

    const int slots = own_items << width_bits;
    const auto column_of = [&](int slot) { return slot & ((1 << width_bits) - 1); };
    const auto in_b = [&](int slot) {
      return static_cast<T*>(work.b) + starts[slot >> width_bits].at[1] +
             (first_column + column_of(slot)) * work.b_column_stride;
    };
    const auto move_stage = [&](bool inward) {
      copy(slots * Order, [&](u32 index) {
        const int slot = index / Order;
        T* const far = in_b(slot) + index % Order * work.b_row_stride;
        T* const near = stage + slot * pitch + index % Order;
        return transfer{column_of(slot) < own_columns, inward ? far : near, inward ? near : far};
      });
    };
    if (staged) move_stage(true);
    __syncthreads();
    if (thread < slots && column_of(thread) < own_columns) {
      transform(triangles[thread >> width_bits], staged ? stage + thread * pitch : in_b(thread),
                staged ? 1 : work.b_row_stride);
    }
    if (!staged) return;
    __syncthreads();
    move_stage(false);
  }
};

}  // namespace ingot::kernel::blas
