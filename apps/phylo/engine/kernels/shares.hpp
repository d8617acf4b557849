// How a tile of rows is divided among the items of a group.
#pragma once

#include <type_traits>

#include <weft/runtime/lanes.hpp>

#include "apps/phylo/engine/jobs.hpp"

namespace weft::phylo {

template <class T>
inline constexpr int word_lanes = word_bytes / int{sizeof(T)};

/// The kind of group that a kernel is compiled for.
template <int Items, int ItemRows, bool HasSpectral>
struct team {
  static constexpr int items = Items, item_rows = ItemRows;
  static constexpr bool has_spectral = HasSpectral;
  /// One thread, which takes its rows in order and in vector registers.
  static constexpr bool is_alone = Items == 1;
  static constexpr bool is_wide = ItemRows == wide_item_rows;
  /// How many elements of each of its rows an item of a device keeps in registers.
  template <class T>
  static constexpr int item_columns = is_wide ? word_lanes<T> : piece;
};

/// The rows of one tile of a buffer, or of local memory.
template <class T>
struct rows {
  T* data = nullptr;
  const class_t* first_pattern = nullptr;
  const class_t* class_of = nullptr;
  int first = 0, row_stride = 0, category_stride = 0;

  WEFT_INLINE T* operator[](int row) const {
    int place = first + row;
    if (first_pattern != nullptr) place = first_pattern[place];
    if (class_of != nullptr) place = class_of[place];
    return data + index_t{place} * row_stride;
  }

  WEFT_INLINE index_t offset(int category, int column) const {
    return index_t{category} * category_stride + column;
  }
};

template <class T>
WEFT_INLINE rows<T> plain_rows(const void* data, int row_stride, int category_stride, int first = 0) {
  return {static_cast<T*>(const_cast<void*>(data)), nullptr, nullptr, first, row_stride, category_stride};
}

/// Asks a CPU for that line of memory, which need not exist.
WEFT_INLINE void prefetch([[maybe_unused]] const void* place) { WEFT_ON_HOST(__builtin_prefetch(place);) }

/// The same for as much of a matrix as a CPU would wait for before it began to fetch ahead by itself.
WEFT_INLINE void prefetch_matrix(const void* entries) {
  if (entries == nullptr) return;
  WEFT_UNROLL
  for (int start = 0; start < 640; start += 64) prefetch(static_cast<const std::byte*>(entries) + start);
}

/// Classes are numbered as they first appear, so the new rows of any buffer are reached in order, and a CPU
/// is asked for those that lie 2 KiB on.
template <int Count, class T>
WEFT_INLINE void prefetch_ahead(const T* elements) {
  constexpr int line = 64 / int{sizeof(T)};
  WEFT_UNROLL
  for (int start = 0; start < Count; start += line) prefetch(elements + start + 32 * line);
}

/// Which pieces of its rows an item takes at a time.
enum class sweep : std::uint8_t { one_piece, each_category, all_pieces };

/// `Rows` rows, and pieces of `Columns` columns in each.
template <int Rows, int Columns, sweep Sweep, bool MayBeShort>
struct share {
  static constexpr unsigned row_count = Rows;

  int first_row, row_step, tile_rows;
  int category, column;  ///< Of its one piece, or else where the pieces end.

  WEFT_INLINE bool has(unsigned k) const { return !MayBeShort || unclamped(k) < tile_rows; }
  /// A row that may be read even if the share lacks it.
  WEFT_INLINE int row(unsigned k) const { return has(k) ? unclamped(k) : first_row; }

  template <class Visit>
  WEFT_INLINE void each_row(const Visit& visit) const {
    WEFT_UNROLL
    for (unsigned k = 0; k < row_count; ++k) visit(k);
  }

  template <class Visit>
  WEFT_INLINE void each_piece(const Visit& visit) const {
    if constexpr (Sweep == sweep::one_piece) {
      visit(category, column);
    } else {
      const int end = Sweep == sweep::each_category ? Columns : column;
      for (int at = 0; at < category; ++at) {
        for (int start = 0; start < end; start += Columns) visit(at, start);
      }
    }
  }

 private:
  WEFT_INLINE int unclamped(unsigned k) const { return first_row + static_cast<int>(k) * row_step; }
};

/// The categories and columns of a row.
struct row_extent {
  int categories, columns;
};

/// Calls `body(share)` for the item's shares of `count` rows. On a device a share is always one piece.
template <class Team, int Rows, int Columns, sweep Sweep, class Body>
WEFT_INLINE void each_share([[maybe_unused]] int item, row_extent extent, int count, const Body& body) {
  if constexpr (Team::is_alone) {
    const auto down_the_rows = [&](int category, int column) {
      int row = 0;
      for (; row + Rows <= count; row += Rows)
        body(share<Rows, Columns, Sweep, false>{row, 1, count, category, column});
      if constexpr (Rows > 1) {
        for (; row < count; ++row) body(share<1, Columns, Sweep, false>{row, 1, count, category, column});
      }
    };
    if constexpr (Sweep == sweep::one_piece) {
      share<1, Columns, sweep::all_pieces, false>{0, 0, 0, extent.categories, extent.columns}.each_piece(
          down_the_rows);
    } else {
      down_the_rows(extent.categories, extent.columns);
    }
  } else {
    // Neighbouring items take neighbouring pieces, and then neighbouring rows.
    const auto across = static_cast<unsigned>(extent.columns / Columns);
    const unsigned pieces = across * static_cast<unsigned>(extent.categories);
    const auto step = static_cast<unsigned>((count + Rows - 1) / Rows);
    for (auto work = static_cast<unsigned>(item); work < step * pieces; work += Team::items) {
      const unsigned at = work % pieces;
      body(share<Rows, Columns, sweep::one_piece, true>{
          static_cast<int>(work / pieces), static_cast<int>(step), count, static_cast<int>(at / across),
          static_cast<int>(at % across) * Columns});
    }
  }
}

/// Calls `body.run<Rows, Columns, Sweep>(extent)` with the tile that suits element-wise work. A host thread
/// takes a row as one run if each operand's categories adjoin, and an item of a device takes `DeviceColumns`.
template <class Team, int DeviceColumns, class Body, class... T>
WEFT_INLINE void with_element_tile(const row_layout& shape, const Body& body, const rows<T>&... operands) {
  row_extent extent{shape.categories, shape.padded};
  if constexpr (Team::is_alone) {
    if (((operands.category_stride == shape.padded) && ...)) extent = {1, shape.width()};
    if (extent.columns == 16 && extent.categories == 1)
      return body.template run<1, 16, sweep::each_category>({1, 16});
    if (extent.columns % 16 == 0) return body.template run<1, 16, sweep::all_pieces>(extent);
    if (extent.columns % 20 == 0) return body.template run<1, 20, sweep::all_pieces>(extent);
    body.template run<1, piece, sweep::all_pieces>(extent);
  } else {
    constexpr int elements = Team::item_rows * Team::template item_columns<std::common_type_t<T...>>;
    body.template run<elements / DeviceColumns, DeviceColumns, sweep::one_piece>(extent);
  }
}

/// The same for products of matrices, whose sums should fill the registers.
template <class Team, class T, class Body>
WEFT_INLINE void with_product_tile(const row_layout& shape, const Body& body) {
  const row_extent extent{shape.categories, shape.padded};
  if constexpr (Team::is_alone) {
    constexpr bool has_32_registers = register_lanes<double> == 8;
    constexpr int wide = (has_32_registers ? 4 : 2) * register_lanes<T>;
    constexpr int rows_of_20 = (has_32_registers ? 18 : 12) / lanes<T, 20>::registers;
    if (shape.padded % wide == 0) return body.template run<6, wide, sweep::one_piece>(extent);
    if (shape.padded % 20 == 0)
      return body.template run<(rows_of_20 < 6 ? rows_of_20 : 6), 20, sweep::one_piece>(extent);
    body.template run<8, piece, sweep::one_piece>(extent);
  } else {
    body.template run<Team::item_rows, piece, sweep::one_piece>(extent);
  }
}

}  // namespace weft::phylo
