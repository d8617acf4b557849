// Finds the modules near a point, whatever the shape of the layers.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "apps/track/detector/detector.hpp"

namespace weft::track {

class module_grid {
 public:
  static constexpr double reach = 10;

  /// Throws weft::error if there are no modules, or a great many that overlap.
  explicit module_grid(detector modules);

  const detector& modules() const { return modules_; }

  /// Whether the point is in a box around the modules and the origin.
  bool contains(const vec3& point) const;
  /// The indices of all modules within `reach` of a point that the box contains, and of some others.
  std::span<const int> near(const vec3& point) const;

 private:
  static constexpr std::array<std::size_t, 3> cells{48, 48, 128};

  std::size_t cell_along(std::size_t axis, double coordinate) const;
  template <class Visit>
  void for_each_cell_of(const sensor_module& m, Visit visit) const;

  detector modules_;
  vec3 half_size_{};
  std::vector<std::size_t> starts_;
  std::vector<int> entries_;
};

}  // namespace weft::track
