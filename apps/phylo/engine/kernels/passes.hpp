// The passes over a tile that all the kernels are made of. Each is one item's part of a phase.
#pragma once

#include "apps/phylo/engine/kernels/device_product.hpp"
#include "apps/phylo/engine/kernels/four_states.hpp"

// The host has one copy of a pass for all kernels, which compiles in a fraction of the time.
#define WEFT_PHYLO_PASS                         \
  WEFT_ON_HOST([[gnu::noinline, gnu::flatten]]) \
  WEFT_FN

namespace weft::phylo {

/// A host thread's product.
template <class Team, class T, class In>
struct multiply_pass {
  int item, count, depth;
  rows<T> out;
  rows<In> in;
  rows<T> matrix, factor;

  template <int Rows, int Columns, sweep Sweep>
  WEFT_INLINE void run(row_extent extent) const {
    using tile = lanes<T, Columns>;
    each_share<Team, Rows, Columns, Sweep>(item, extent, count, [&](auto mine) {
      constexpr unsigned row_count = decltype(mine)::row_count;
      const In* from[row_count];
      const T* times[row_count];
      mine.each_row([&](unsigned k) {
        from[k] = in[mine.row(k)];
        times[k] = factor.data != nullptr ? factor[mine.row(k)] : nullptr;
      });
      mine.each_piece([&](int category, int column) {
        tile sums[row_count];
        add_products(mine, sums, from, in.offset(category, 0), matrix.data + matrix.offset(category, column));
        if (factor.data != nullptr) {
          mine.each_row([&](unsigned k) {
            sums[k] = sums[k] * tile::load(times[k] + factor.offset(category, column));
          });
        }
        T* const to = out.data + out.offset(category, column);
        mine.each_row([&](unsigned k) {
          if (mine.has(k)) sums[k].store(to + index_t{out.first + mine.row(k)} * out.row_stride);
        });
      });
    });
  }

  template <class Share, class Tile>
  WEFT_INLINE void add_products(const Share& mine, Tile* sums, const In* const* from, index_t start,
                                const T* entries) const {
    const index_t stride = matrix.row_stride;
    const auto input = [&](unsigned k, index_t state) { return Tile::filled(from[k][start + state]); };
    const auto add_state = [&](index_t state) {
      const Tile line = Tile::load(entries + state * stride);
      mine.each_row([&](unsigned k) { sums[k] = multiply_add(input(k, state), line, sums[k]); });
    };
    const Tile line = Tile::load(entries);
    mine.each_row([&](unsigned k) { sums[k] = input(k, 0) * line; });
    for (index_t state = 1; state < depth; ++state) add_state(state);
  }
};

/// out = (in × matrix) ∘ factor, in each category. `out` has no classes, and may be `factor`, which may be
/// absent.
template <class Team, class T, class In>
WEFT_PHYLO_PASS void multiply(int item, const row_layout& shape, int count, const rows<T>& out,
                              const rows<In>& in, const rows<T>& matrix, const rows<T>& factor) {
  if constexpr (Team::is_alone) {
    const four_state_product<T, In> narrow{count, out, in, matrix, factor, shape.outgrows_cache};
    if (narrow.suits(shape)) return narrow.run(shape.categories);
    with_product_tile<Team, T>(
        shape, multiply_pass<Team, T, In>{item, count, shape.states, out, in, matrix, factor});
  } else {
    device_product<Team, T, In>{shape.padded, out, in, matrix, factor}.run(item, shape.categories, count);
  }
}

template <class Team, class T>
struct outer_pass {
  int item, count, padded;
  double* out;
  rows<T> left, right;
  bool adds;

  template <int Rows, int Columns, sweep Sweep>
  WEFT_INLINE void run(row_extent extent) const {
    using tile = lanes<T, Columns>;
    each_share<Team, Rows, Columns, Sweep>(item, extent, padded, [&](auto mine) {
      mine.each_piece([&](int category, int column) {
        tile sums[decltype(mine)::row_count];
        mine.each_row([&](unsigned k) { sums[k] = tile::filled(0); });
        const T* down = left[0] + left.offset(category, 0);
        const T* across = right[0] + right.offset(category, column);
        for (int row = 0; row < count; ++row, down += left.row_stride, across += right.row_stride) {
          const tile line = tile::load(across);
          mine.each_row(
              [&](unsigned k) { sums[k] = multiply_add(tile::filled(down[mine.row(k)]), line, sums[k]); });
        }
        mine.each_row([&](unsigned k) {
          double* const to = out + (index_t{category} * padded + mine.row(k)) * padded + column;
          if (mine.has(k)) (adds ? sums[k] + tile::load(to) : sums[k]).store(to);
        });
      });
    });
  }
};

/// out[category][j][i] is, or grows by, the sum over the rows of left[j] × right[i]. Neither has classes.
template <class Team, class T>
WEFT_PHYLO_PASS void outer_products(int item, const row_layout& shape, int count, double* out,
                                    const rows<T>& left, const rows<T>& right, bool adds) {
  const outer_pass<Team, T> pass{item, count, shape.padded, out, left, right, adds};
  if constexpr (Team::is_alone) {
    if (shape.padded == piece)
      return pass.template run<4, piece, sweep::each_category>({shape.categories, piece});
  } else {
    if (shape.pieces() * shape.padded <= 2 * Team::items)
      return pass.template run<1, piece, sweep::one_piece>({shape.categories, shape.padded});
  }
  with_product_tile<Team, T>(shape, pass);
}

enum class combination : std::uint8_t { copy, product, added_product, scaled };

template <class Team, class T, combination How>
struct combine_pass {
  int item, count;
  rows<T> out, a, b;
  const double* factors;

  template <int Rows, int Columns, sweep Sweep>
  WEFT_INLINE void run(row_extent extent) const {
    using tile = lanes<T, Columns>;
    constexpr bool has_two = How == combination::product || How == combination::added_product;
    each_share<Team, Rows, Columns, Sweep>(item, extent, count, [&](auto mine) {
      constexpr unsigned row_count = decltype(mine)::row_count;
      T *to[row_count], *first[row_count], *second[row_count];
      T factor[row_count];
      mine.each_row([&](unsigned k) {
        to[k] = out[mine.row(k)];
        first[k] = a[mine.row(k)];
        second[k] = has_two ? b[mine.row(k)] : nullptr;
        factor[k] = How == combination::scaled ? static_cast<T>(factors[mine.row(k)]) : 1;
      });
      mine.each_piece([&](int category, int column) {
        const index_t place = out.offset(category, column);
        tile values[row_count];
        mine.each_row([&](unsigned k) {
          values[k] = tile::load(first[k] + a.offset(category, column));
          if constexpr (has_two && Team::is_alone) prefetch_ahead<Columns>(to[k] + place);
          if constexpr (has_two) values[k] = values[k] * tile::load(second[k] + b.offset(category, column));
          if constexpr (How == combination::scaled) values[k] = values[k] * tile::filled(factor[k]);
          if constexpr (How == combination::added_product) values[k] = values[k] + tile::load(to[k] + place);
        });
        mine.each_row([&](unsigned k) {
          if (mine.has(k)) values[k].store(to[k] + place);
        });
      });
    });
  }
};

/// out = a, a ∘ b, out + a ∘ b, or a times a factor for each row. `out` may be an input.
template <class Team, combination How, class T>
WEFT_PHYLO_PASS void combine(int item, const row_layout& shape, int count, const rows<T>& out,
                             const rows<T>& a, const rows<T>& b, const double* factors = nullptr) {
  if constexpr (Team::is_alone && How == combination::product) {
    if (are_short_runs(shape, out, a, b)) return multiply_short_runs(count, out, a, b, shape.outgrows_cache);
  }
  with_element_tile<Team, word_lanes<T>>(shape, combine_pass<Team, T, How>{item, count, out, a, b, factors},
                                         out, a, b);
}

/// The second operand of `dot_of_three` is one row, of weights.
enum class folding : std::uint8_t { largest, dot_of_two, dot_of_three };

template <class Team, class T, folding How>
struct fold_pass {
  int item, count, out_stride;
  double* out;
  rows<T> a, b, c;

  template <int Rows, int Columns, sweep Sweep>
  WEFT_INLINE void run(row_extent extent) const {
    using tile = lanes<T, Columns>;
    each_share<Team, Rows, Columns, Sweep>(item, extent, count, [&](auto mine) {
      const int slot = Team::is_alone ? 0 : (mine.category * extent.columns + mine.column) / Columns;
      double results[decltype(mine)::row_count];
      mine.each_row([&](unsigned k) {
        const int row = mine.row(k);
        const T *const first = a[row], *const third = c[row];
        const T* const second = How == folding::dot_of_three ? b.data : b[row];
        tile folded = tile::filled(0);
        mine.each_piece([&](int category, int column) {
          tile value = tile::load(first + a.offset(category, column));
          if constexpr (How == folding::dot_of_three)
            value = value * tile::load(third + c.offset(category, column));
          if constexpr (How == folding::largest) {
            folded = larger(folded, value);
          } else {
            folded = multiply_add(value, tile::load(second + b.offset(category, column)), folded);
          }
        });
        results[k] = How == folding::largest ? folded.largest() : folded.total();
      });
      mine.each_row([&](unsigned k) {
        if (mine.has(k)) out[mine.row(k) * out_stride + slot] = results[k];
      });
    });
  }
};

/// Folds each row into `out[row][slot]`. A host thread has one slot, and a device one for each piece.
template <class Team, folding How, class T>
WEFT_PHYLO_PASS void fold(int item, const row_layout& shape, int count, double* out, int out_stride,
                          const rows<T>& a, const rows<T>& b, const rows<T>& c) {
  if constexpr (Team::is_alone && How == folding::dot_of_three) {
    if (are_short_runs(shape, a, b, c)) return dot_short_runs(count, out, a, b.data, c);
  }
  with_element_tile<Team, piece>(shape, fold_pass<Team, T, How>{item, count, out_stride, out, a, b, c}, a, b,
                                 c);
}

/// out = E × in, where `sign` is -1 for the transpose.
template <class Team>
WEFT_PHYLO_PASS void apply_exponentials(int item, const row_layout& shape, int count, const rows<double>& out,
                                        const rows<double>& in, const double* exponentials, bool is_complex,
                                        double sign) {
  using tile = lanes<double, piece>;
  const int padded = shape.padded, run = shape.exponential_run();
  each_share<Team, 1, piece, sweep::all_pieces>(item, {shape.categories, padded}, count, [&](auto mine) {
    double* const to = out[mine.row(0)];
    const double* const row = in[mine.row(0)];
    mine.each_piece([&](int category, int column) {
      const tile from = tile::load(row + in.offset(category, column));
      const double* const real = exponentials + run + index_t{category} * padded + column;
      tile value = tile::load(real) * from;
      if (is_complex)
        value = multiply_add(tile::filled(sign) * tile::load(real + run), from.swapped<1>(), value);
      value.store(to + out.offset(category, column));
    });
  });
}

/// How a message is completed from its spectral part.
template <class T>
struct completion {
  const double* shifts;  ///< The multiples of the source that were taken out.
  const T* missing_row;  ///< The source's row for a missing state, whose message is itself.
  double floor;
};

/// out = max(part + shift × source, floor) ∘ factor
template <class Team, class T>
WEFT_PHYLO_PASS void complete(int item, const row_layout& shape, int count, const rows<T>& out,
                              const rows<double>& part, const rows<T>& source, const rows<T>& factor,
                              const completion<T>& how) {
  using tile = lanes<double, piece>;
  const int padded = shape.padded;
  const tile floor = tile::filled(how.floor);
  each_share<Team, 1, piece, sweep::all_pieces>(item, {shape.categories, padded}, count, [&](auto mine) {
    const int row = mine.row(0);
    T* const to = out[row];
    const double* const from = part[row];
    const T *const own = source[row], *const times = factor.data != nullptr ? factor[row] : nullptr;
    mine.each_piece([&](int category, int column) {
      tile value = tile::load(own + source.offset(category, column));
      if (own != how.missing_row) {
        const tile shift = tile::filled(how.shifts[index_t{category} * padded]);
        value = larger(multiply_add(shift, value, tile::load(from + part.offset(category, column))), floor);
      }
      if (times != nullptr) value = value * tile::load(times + factor.offset(category, column));
      value.store(to + out.offset(category, column));
    });
  });
}

}  // namespace weft::phylo
