#include <numeric>

#include <weft/io/print.hpp>
#include <weft/weft.hpp>

#include "files.hpp"

namespace weft::test {
namespace {

class device_io : public with_folder {};

TEST_F(device_io, loads_more_than_one_transfer) {
  std::vector<int> values(1'200'000);
  std::iota(values.begin(), values.end(), 0);
  write_file(path, npy_bytes(dictionary("<i4", "(1200000,)"), bytes_of(values)));
  EXPECT_EQ(elements_of(load_npy<double, 1, device>(path).to<host>()),
            std::vector<double>(values.begin(), values.end()));
}

TEST_F(device_io, keeps_the_layout_both_ways) {
  const array<int, 2, device> a = {{1, 2, 3}, {4, 5, 6}};
  save_npy(path, a);
  EXPECT_EQ(read_file(path).substr(128), bytes_of<int>({1, 2, 3, 4, 5, 6}));

  write_file(path, npy_bytes("{'descr': '<i4', 'fortran_order': True, 'shape': (2, 3)}",
                             bytes_of<int>({1, 4, 2, 5, 3, 6})));
  const auto columns = load_npy<int, 2, device>(path);
  EXPECT_EQ(to_string(columns), "[[1 2 3]\n [4 5 6]]");
  save_npy(path, columns);
  EXPECT_EQ(read_npy_header(path).order, layout::column_major);
  EXPECT_EQ(read_file(path).substr(128), bytes_of<int>({1, 4, 2, 5, 3, 6}));
}

TEST_F(device_io, saves_expressions_and_strided_views) {
  const array<int, 2, device> a = {{1, 2, 3}, {4, 5, 6}};
  save_npy(path, a.view(whole, 1));
  EXPECT_EQ(elements_of(load_npy<int, 1>(path)), (std::vector<int>{2, 5}));
  save_npy(path, a + 1);
  EXPECT_EQ(elements_of(load_npy<int, 2>(path)), (std::vector<int>{2, 3, 4, 5, 6, 7}));
}

TEST_F(device_io, a_summary_copies_only_the_corners) {
  const array<int, 1, device> counted = arange<int, device>(1'000'000);
  reset_peak_memory<host>();
  const auto before = memory_statistics<host>().bytes_in_use;
  EXPECT_EQ(to_string(reshape(counted, shape(1000, 1000)), {.edge_items = 1}),
            "[[     0 ...    999]\n ...\n [999000 ... 999999]]");
  EXPECT_LT(memory_statistics<host>().peak_bytes - before, 4000U);
}

}  // namespace
}  // namespace weft::test
