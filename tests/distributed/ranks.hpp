// What the tests on several ranks share. They use no ASSERT, which would leave the other ranks waiting.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <random>

#include <weft/core/error.hpp>
#include <weft/distributed/partition.hpp>

namespace test {

using namespace weft;
using distributed::box;
using distributed::communicator;
using distributed::partition;

/// Calls `body` with groups of one rank, of two, and so on. They number their ranks backwards.
inline void for_each_group(const std::function<void(const communicator&)>& body) {
  const communicator world(MPI_COMM_WORLD);
  for (int size = 1; size <= world.size(); ++size) {
    MPI_Comm group = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world.rank() < size ? 0 : MPI_UNDEFINED, -world.rank(), &group);
    if (group == MPI_COMM_NULL) continue;
    const communicator ranks(group);
    MPI_Comm_free(&group);
    SCOPED_TRACE(std::to_string(size) + " ranks");
    body(ranks);
  }
}

/// Seeded alike, all ranks draw the same.
class dice {
 public:
  explicit dice(int seed) : engine_(static_cast<unsigned>(seed)) {}

  index_t from(index_t low, index_t high) {
    return std::uniform_int_distribution<index_t>(low, high)(engine_);
  }

 private:
  std::mt19937 engine_;
};

/// Any grid, with blocks of up to `longest` along each axis. Some are empty.
template <int N>
partition<N> random_partition(const communicator& ranks, dice& roll, index_t longest) {
  distributed::partition_options<N> options;
  for (index_t& count : options.grid) count = 1;
  for (int left = ranks.size(), factor = 2; left > 1; ++factor) {
    for (; left % factor == 0; left /= factor) options.grid[roll.from(0, N - 1)] *= factor;
  }
  shape_t<N> extents;
  for (std::size_t axis = 0; axis < N; ++axis) {
    options.periodic[axis] = roll.from(0, 1) == 1;
    for (index_t left = options.grid[axis]; left > 0; --left) {
      options.block_extents[axis].push_back(roll.from(left == 1 && extents[axis] == 0 ? 1 : 0, longest));
      extents[axis] += options.block_extents[axis].back();
    }
  }
  return {ranks, extents, options};
}

/// Calls `visit(index)` in row-major order.
template <int N, class Visit>
void for_each_index(const box<N>& region, const Visit& visit) {
  for (index_t at = 0; at < region.size(); ++at) visit(region.first + unravel_index(at, region.extents));
}

template <class Error = shape_error>
void expect_refusal(const std::string& words, const std::function<void()>& call) {
  try {
    call();
    ADD_FAILURE() << "nothing thrown; expected: " << words;
  } catch (const Error& refusal) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, refusal.what());
  }
}

/// Takes device data through pinned buffers while it lives, or does not, whatever the MPI.
struct forced_staging {
  explicit forced_staging(bool stages = true) { setenv("WEFT_GPU_AWARE_MPI", stages ? "0" : "1", 1); }
  forced_staging(const forced_staging&) = delete;
  ~forced_staging() { unsetenv("WEFT_GPU_AWARE_MPI"); }
};

}  // namespace test
