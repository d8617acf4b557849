// An item's part of the product of a tile and a matrix, on a device.
#pragma once

#include "apps/phylo/engine/kernels/shares.hpp"

namespace weft::phylo {

/// out = (in × matrix) ∘ factor. The cache limits it, so an item with two words of a row takes one from each
/// half: the loads of neighbouring items then leave no gaps.
template <class Team, class T, class In>
struct device_product {
  static constexpr unsigned row_count = Team::item_rows;
  static constexpr int words = Team::template item_columns<T> / word_lanes<T>;
  /// Rows of few states are too short to gain by that.
  static constexpr bool takes_halves = Team::item_rows != narrow_item_rows;
  using word = lanes<T, word_lanes<T>>;
  using item_sums = word[row_count][unsigned{words}];

  int padded;
  rows<T> out;
  rows<In> in;
  rows<T> matrix, factor;

  WEFT_INLINE void run(int item, int categories, int count) const {
    constexpr int columns = takes_halves ? word::size : piece;
    const row_extent extent{categories, takes_halves ? padded / words : padded};
    each_share<Team, Team::item_rows, columns, sweep::one_piece>(item, extent, count, [&](auto mine) {
      item_sums sums;
      add_products(mine, sums);
      if (factor.data != nullptr) {
        mine.each_row([&](unsigned k) {
          const T* const times = factor[mine.row(k)] + factor.offset(mine.category, mine.column);
          each_word(
              [&](int which, int start) { sums[k][which] = sums[k][which] * word::load(times + start); });
        });
      }
      T* const to = out.data + out.offset(mine.category, mine.column);
      mine.each_row([&](unsigned k) {
        T* const row = to + index_t{out.first + mine.row(k)} * out.row_stride;
        if (mine.has(k)) each_word([&](int which, int start) { sums[k][which].store(row + start); });
      });
    });
  }

  template <class Visit>
  WEFT_INLINE void each_word(const Visit& visit) const {
    WEFT_UNROLL
    for (int which = 0; which < words; ++which)
      visit(which, which * (takes_halves ? padded / words : word::size));
  }

  template <class Share>
  WEFT_INLINE void add_products(const Share& mine, item_sums& sums) const {
    const In* from[row_count];
    mine.each_row([&](unsigned k) {
      from[k] = in[mine.row(k)] + in.offset(mine.category, 0);
      each_word([&](int which, int /*start*/) { sums[k][which] = word::filled(0); });
    });
    const T* const entries = matrix.data + matrix.offset(mine.category, mine.column);
    // A GPU has no load that broadcasts, so the inputs come a piece at a time.
    const auto add_piece = [&](int state) {
      word lines[piece][unsigned{words}];
      WEFT_UNROLL
      for (int step = 0; step < piece; ++step) {
        const int line = (state + step) * matrix.row_stride;
        each_word([&](int which, int start) { lines[step][which] = word::load(entries + (line + start)); });
      }
      mine.each_row([&](unsigned k) {
        const auto inputs = lanes<T, piece>::load(from[k] + state);
        WEFT_UNROLL
        for (int step = 0; step < piece; ++step) {
          each_word([&](int which, int /*start*/) {
            sums[k][which] = multiply_add(word::filled(inputs[step]), lines[step][which], sums[k][which]);
          });
        }
      });
    };
    int state = 0;
    if constexpr (Team::item_rows != narrow_item_rows) {
      for (constexpr int ahead = 4 * piece; state + ahead <= padded; state += ahead) {
        WEFT_UNROLL
        for (int next = 0; next < ahead; next += piece) add_piece(state + next);
      }
    }
    for (; state < padded; state += piece) add_piece(state);
  }
};

}  // namespace weft::phylo
