#pragma once

#include "sparse/kernel/triangular_incomplete.hpp"

namespace ingot::kernel::trisolve {

/// The GPU's form of a sweep of factor_rows. `Team` lanes share a row, and each keeps one entry. A lane finds
/// the factors that its entry needs before they exist, so that little is left to do once they do.
template <class Rows, int Team>
struct factor_in_teams {
  static constexpr const char* source = "sparse/kernel/triangular_teams.hpp";
  static constexpr int threads = sweep<Rows>::threads;

  sweep<Rows> all;

#ifdef __CUDACC__
  using I = typename Rows::index;
  using V = typename Rows::result;
  using state = typename Rows::state;
  static constexpr int batch = Team < 16 ? Team / 2 : 8;
  /// A team's work grows as the square of a row's length, so a longer row goes to one thread.
  static constexpr int longest = 512;

  /// For each step of a batch, the entry of `factors` that updates this lane's, or -1.
  INGOT_FN pack<I, batch> find_partners(const state& own, I first_step, I entry) const {
    const Rows& rows = all.task;
    const bool active = entry < own.entries.end;
    const I column = active ? rows.a.columns[entry] : own.row;
    entry_range<I> ranges[batch];
    I sought[batch];
    pack<I, batch> found;
    INGOT_UNROLL
    for (int i = 0; i < batch; ++i) {
      const I step = first_step + i;
      const bool searches =
          active && step >= own.entries.begin && step < entry && !(Rows::is_cholesky && column == own.row);
      const I other = searches ? rows.a.columns[step] : 0;
      ranges[i] = searches ? rows.used_part(Rows::is_cholesky ? column : other) : entry_range<I>{};
      sought[i] = Rows::is_cholesky ? other : column;
      found.at[i] = -1;
    }
    for (bool more = true; more;) {
      more = false;
      I middles[batch];
      I met[batch];
      INGOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        middles[i] = ranges[i].begin + (ranges[i].end - ranges[i].begin) / 2;
        met[i] = ranges[i].begin < ranges[i].end ? rows.a.columns[middles[i]] : -1;
      }
      INGOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (met[i] == sought[i]) found.at[i] = middles[i];
        if (met[i] <= sought[i]) ranges[i].begin = middles[i] + 1;
        if (met[i] >= sought[i]) ranges[i].end = middles[i];
        more |= ranges[i].begin < ranges[i].end;
      }
    }
    return found;
  }

  /// Works out the entries of a row from `chunk` on, one for each lane, once those before them are posted.
  INGOT_FN void factor_chunk(const state& own, i64 position, I chunk) const {
    const Rows& rows = all.task;
    const int leader = own_lane() & -Team;
    const u32 team = whole_warp >> (warp_size - Team) << leader;
    const I entry = chunk + own_lane() - leader;
    const I middle = own.entries.begin + own.count;
    const I steps_end = spmv::lesser<I>(middle, chunk + Team);
    const V* own_pivot =
        entry < middle ? all.results + rows.look(own, entry - own.entries.begin).position : nullptr;
    V value = entry < own.entries.end ? load<V>(rows.values + entry) : V{};
#pragma unroll 1
    for (I first = own.entries.begin - ((own.entries.begin - steps_end) & (batch - 1)); first < steps_end;
         first += batch) {
      const pack<I, batch> partners = find_partners(own, first, entry);
      const bool divides = entry >= first && entry < first + batch;
      V others[batch];
      V pivot{};
      for (bool ready = false; !ready;) {
        if (divides) pivot = peek(own_pivot);
        INGOT_UNROLL
        for (int i = 0; i < batch; ++i)
          others[i] = partners.at[i] < 0 ? V{} : peek(rows.factors + partners.at[i]);
        ready = is_posted(pivot);
        for (const V other : others) ready &= is_posted(other);
      }
      INGOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const I step = first + i;
        if (step < own.entries.begin) continue;
        if (step == entry) value = Rows::multiplier(value, pivot);
        const V factor =
            step < chunk ? posted(rows.factors + step) : from_lane(value, leader + step - chunk, team);
        if (partners.at[i] >= 0) value = Rows::updated(value, factor, others[i]);
        if (Rows::is_cholesky && entry == middle) value = Rows::updated(value, factor, factor);
      }
    }
    if (entry == middle && own.has_diagonal) {
      value = rows.pivot_from(value, own.row);
      post(all.results + position, value);
    }
    if (entry < own.entries.end) post(rows.factors + entry, value);
  }

  INGOT_FN void factor(i64 position) const {
    const state own = all.task.begin(position, 0);
    if (own.has_diagonal && own.entries.end - own.entries.begin <= longest) {
      for (I chunk = own.entries.begin; chunk < own.entries.end; chunk += Team)
        factor_chunk(own, position, chunk);
    } else if (threadIdx.x % Team == 0) {
      all.run_alone(position, 0);
    }
  }

  INGOT_FN void operator()() const {
    for (;;) {
      const i64 first = all.take_group() * (threads / Team);
      if (first >= all.positions) return;
      if (const i64 position = first + threadIdx.x / Team; position < all.positions) factor(position);
    }
  }
#endif
};

}  // namespace ingot::kernel::trisolve
