// An event's hits in the order of their layer, row and column, and the search of a window among them.
#pragma once

#include <cstdint>
#include <span>

#include "apps/track/engine/geometry.hpp"
#include "apps/track/engine/sort_keys.hpp"

namespace weft::track {

struct binned_hit {
  vec3 position;
  float radius;
  int module_index;
};

/// Orders the hits of one module by u and v.
WEFT_INLINE std::uint64_t place_key(const vec3& position, const module_axes& plane) {
  return key_of(rising_bits(dot(position, plane.u)), rising_bits(dot(position, plane.v)));
}

/// atan2(y, x), within 1e-5. Hits and windows both go by it.
WEFT_INLINE double azimuth_of(const vec3& p) {
  const double x = std::fabs(p[0]), y = std::fabs(p[1]), ratio = (y - x) / (y + x), r2 = ratio * ratio;
  const double turned =
      ratio * (0.9998660 + r2 * (-0.3302995 + r2 * (0.1801410 + r2 * (-0.0851330 + r2 * 0.0208351))));
  const double in_half = p[0] < 0 ? 0.75 * pi - turned : 0.25 * pi + turned;
  return p[1] < 0 ? -in_half : in_half;
}

/// Columns count on past either end, so that they wrap by a mask.
WEFT_INLINE int unwrapped_column(double phi) {
  const double column = (phi + 3 * pi) * (columns_per_row / (2 * pi));
  return column > 0 && column < 4 * columns_per_row ? static_cast<int>(column) : 0;
}

/// One of several parts of a window's hits, which together hold each once.
struct share {
  int part, parts;
};

/// What kernels capture.
struct bins_view {
  const binned_hit* hits;
  const int* starts;         // of each cell, and the end of the last
  const float* log_density;  // of each row: ln(2 pi hits / mm^2)
  int count;

  /// Calls `visit(index, log_density)`, in rising rows, for the hits of every cell that a window touches.
  template <class Visit>
  WEFT_INLINE void for_each_near(const layer& surface, int which, double low, double high, double phi,
                                 double half_phi, share mine, const Visit& visit) const {
    if (!(low <= surface.high && high >= surface.low)) return;
    const double reach = (half_phi < 3 ? half_phi : 3) + 3e-5;
    const int first = unwrapped_column(phi - reach), width = unwrapped_column(phi + reach) - first + 1;
    const int begin = first & (columns_per_row - 1), end = begin + width;
    const int last_row = which * rows_per_layer + surface.row_of(high);
    for (int row = which * rows_per_layer + surface.row_of(low); row <= last_row; ++row) {
      const int* const cells = starts + index_t{row} * columns_per_row;
      const int row_size = cells[columns_per_row] - cells[0], row_end = cells[columns_per_row];
      const int stop = end > columns_per_row ? cells[end - columns_per_row] + row_size : cells[end];
      for (int i = cells[begin] + (mine.parts > 1 ? (mine.part + row) % mine.parts : 0); i < stop;
           i += mine.parts)
        visit(i < row_end ? i : i - row_size, log_density[row]);
    }
  }
};

/// The order depends on the hits' modules and positions alone, and so an index breaks ties by geometry.
class hit_bins {
 public:
  hit_bins(const geometry& layout, std::span<const hit> hits);

  /// Those of `all` that are not taken. Their origins are indices into `all`.
  hit_bins(const geometry& layout, const hit_bins& all, const array<std::uint8_t, 1, device>& is_taken);

  /// The most hits in an eighth of any layer, cut in phi.
  int fullest_sector() const;

  /// Where each hit stands in what the bins were made from.
  const array<int, 1, device>& origins() const { return origins_; }
  index_t size() const { return hits_.size(); }
  bins_view view() const {
    return {hits_.data(), starts_.data(), log_density_.data(), static_cast<int>(size())};
  }

 private:
  array<binned_hit, 1, device> hits_;
  array<int, 1, device> origins_, starts_;
  array<float, 1, device> log_density_;
};

}  // namespace weft::track
