#include "manipulation/model.hpp"

#include <algorithm>

#include "ingot/creation.hpp"

namespace ingot_test::model {
namespace {

using ig::dims;

number at(const host_array& x, const dims& index) {
  std::int64_t flat = 0;
  for (int axis = 0; axis < x.shape.size(); ++axis) flat = flat * x.shape[axis] + index[axis];
  return x.values.at(flat);
}

host_array from_indices(ig::dtype type, const dims& shape, const std::function<number(dims)>& value_at) {
  return tabulate(type, shape, [&](std::int64_t flat) {
    dims index = shape;
    for (int axis = shape.size() - 1; axis >= 0; flat /= shape[axis--]) index[axis] = flat % shape[axis];
    return value_at(index);
  });
}

std::int64_t modulo(std::int64_t a, std::int64_t n) { return (a % n + n) % n; }

/// Where position i, which may be outside [0, n), takes its value from: it bounces until it is inside.
std::int64_t source_of(std::int64_t i, std::int64_t n, ig::pad_mode mode) {
  if (mode == ig::pad_mode::edge || n == 1) return std::clamp<std::int64_t>(i, 0, n - 1);
  if (mode == ig::pad_mode::wrap) return modulo(i, n);
  const int repeated = mode == ig::pad_mode::symmetric ? 1 : 0;
  while (i < 0 || i >= n) i = i < 0 ? -i - repeated : 2 * (n - 1) + repeated - i;
  return i;
}

host_array keep_diagonals(const host_array& x, std::int64_t lowest, std::int64_t highest) {
  return from_indices(x.type, x.shape, [&](const dims& index) {
    const std::int64_t diagonal = index.back() - index[index.size() - 2];
    return diagonal >= lowest && diagonal <= highest ? at(x, index) : number(0);
  });
}

host_array first_difference(const host_array& x, int axis) {
  dims shape = x.shape;
  shape[axis] = std::max<std::int64_t>(shape[axis] - 1, 0);
  return from_indices(x.type, shape, [&](dims index) {
    const number earlier = at(x, index);
    ++index[axis];
    const number later = at(x, index);
    if (x.type == ig::boolean) return number(later != earlier);
    return ig::is_integer(x.type) ? wrap_to(x.type, integer_of(later) - integer_of(earlier))
                                  : later - earlier;
  });
}

}  // namespace

operation concat(int axis) {
  return {"concat", [=](const arrays& in) { return ig::concat(in, axis); },
          [=](const host_arrays& in) {
            dims shape = in[0].shape;
            for (std::size_t i = 1; i < in.size(); ++i) shape[axis] += in[i].shape[axis];
            return from_indices(in[0].type, shape, [&](dims index) {
              std::size_t part = 0;
              while (index[axis] >= in[part].shape[axis]) index[axis] -= in[part++].shape[axis];
              return at(in[part], index);
            });
          }};
}

operation stack(int axis) {
  return {"stack", [=](const arrays& in) { return ig::stack(in, axis); },
          [=](const host_arrays& in) {
            dims shape = in[0].shape;
            shape.insert(axis, std::ssize(in));
            return from_indices(in[0].type, shape, [&](dims index) {
              const host_array& part = in[index[axis]];
              index.erase(axis);
              return at(part, index);
            });
          }};
}

operation tile(const dims& repetitions) {
  return {"tile " + to_string(repetitions), [=](const arrays& in) { return ig::tile(in[0], repetitions); },
          [=](const host_arrays& in) {
            host_array x = in[0];
            while (x.shape.size() < repetitions.size()) x.shape.insert(0, 1);
            dims shape = x.shape;
            for (int i = 1; i <= repetitions.size(); ++i) shape.end()[-i] *= repetitions.end()[-i];
            return from_indices(x.type, shape, [&](dims index) {
              for (int axis = 0; axis < index.size(); ++axis) index[axis] %= x.shape[axis];
              return at(x, index);
            });
          }};
}

operation roll(const dims& shifts, const dims& axes) {
  return {"roll " + to_string(shifts) + to_string(axes),
          [=](const arrays& in) { return ig::roll(in[0], shifts, axes); },
          [=](const host_arrays& in) {
            return from_indices(in[0].type, in[0].shape, [&](dims index) {
              for (int i = 0; i < axes.size(); ++i) {
                index[axes[i]] = modulo(index[axes[i]] - shifts[i], in[0].shape[axes[i]]);
              }
              return at(in[0], index);
            });
          }};
}

operation roll_flat(std::int64_t shift) {
  return {"roll " + std::to_string(shift), [=](const arrays& in) { return ig::roll(in[0], shift); },
          [=](const host_arrays& in) {
            const numbers& values = in[0].values;
            return tabulate(in[0].type, in[0].shape,
                            [&](std::int64_t i) { return values[modulo(i - shift, std::ssize(values))]; });
          }};
}

operation pad(const std::vector<ig::pad_width>& widths, ig::pad_mode mode) {
  return {"pad in mode " + std::to_string(static_cast<int>(mode)),
          [=](const arrays& in) { return ig::pad(in[0], widths, {.mode = mode, .value = 1}); },
          [=](const host_arrays& in) {
            const host_array& x = in[0];
            dims shape = x.shape;
            for (int axis = 0; axis < shape.size(); ++axis)
              shape[axis] += widths[axis].before + widths[axis].after;
            return from_indices(x.type, shape, [&](dims index) {
              for (int axis = 0; axis < index.size(); ++axis) {
                index[axis] -= widths[axis].before;
                if (index[axis] >= 0 && index[axis] < x.shape[axis]) continue;
                if (mode == ig::pad_mode::constant) return number(1);
                index[axis] = source_of(index[axis], x.shape[axis], mode);
              }
              return at(x, index);
            });
          }};
}

operation tril(std::int64_t k) {
  return {"tril " + std::to_string(k), [=](const arrays& in) { return ig::tril(in[0], k); },
          [=](const host_arrays& in) { return keep_diagonals(in[0], INT64_MIN, k); }};
}

operation triu(std::int64_t k) {
  return {"triu " + std::to_string(k), [=](const arrays& in) { return ig::triu(in[0], k); },
          [=](const host_arrays& in) { return keep_diagonals(in[0], k, INT64_MAX); }};
}

operation diff(int order, int axis) {
  return {"diff " + std::to_string(order),
          [=](const arrays& in) { return ig::diff(in[0], {.n = order, .axis = axis}); },
          [=](const host_arrays& in) {
            host_array x = in[0];
            for (int i = 0; i < order; ++i) x = first_difference(x, axis);
            return x;
          }};
}

operation meshgrid(int which) {
  return {"meshgrid", [=](const arrays& in) { return ig::meshgrid(in, ig::indexing::ij).at(which); },
          [=](const host_arrays& in) {
            dims shape;
            for (const host_array& line : in) shape.push_back(line.shape[0]);
            return from_indices(in[which].type, shape,
                                [&](const dims& index) { return in[which].values[index[which]]; });
          }};
}

}  // namespace ingot_test::model
