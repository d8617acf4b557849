// A CUDA build on a machine without a GPU, which is imitated where there is one.
#include <cstdlib>

#include "array/expect.hpp"

namespace {

using namespace weft;

// Before main, which asks for the device.
[[maybe_unused]] const int hidden = setenv("CUDA_VISIBLE_DEVICES", "", 1);

TEST(NoDevice, DeviceWorkSaysWhyItFails) {
  EXPECT_FALSE(device_available());
  EXPECT_ERROR(device_error, "no usable CUDA device", describe_device());
  EXPECT_ERROR(device_error, "no usable CUDA device", array<double, 1, device>(shape(3)));
  EXPECT_ERROR(device_error, "no usable CUDA device", array<double, 1>{1, 2}.to<device>());
  EXPECT_ERROR(device_error, "no usable CUDA device", sum(arange<double, device>(3)));
}

TEST(NoDevice, HostStatementsAndReductionsWork) {
  array<double, 2> a = {{1, 2}, {3, 4}};
  a = 2 * a + transpose(a);
  EXPECT_VALUES(a, 3, 7, 8, 12);
  EXPECT_EQ(sum(a), 30);
  EXPECT_VALUES(sum(a, axes(0)), 11, 19);
}

TEST(NoDevice, HostMapsAndLaunchesTakePlainLambdas) {
  const std::vector<double> table = {10, 20, 30};
  const array<std::size_t, 1> keys = {2, 0};
  array<double, 1> found = map([&table](std::size_t key) { return table[key]; }, keys);
  launch<host>("increment", found.shape(), [&found](index_t i) { found(i) += 1; });
  EXPECT_VALUES(found, 31, 11);
}

}  // namespace
