// The main of every test executable: names the device, and skips where one is needed but missing.
#include <gtest/gtest.h>

#include <cstdio>

#include <weft/runtime/device.hpp>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();

  if (weft::device_available()) {
    std::printf("Back end %s, on %s\n", weft::backend_name(), weft::describe_device().name.c_str());
  } else {
    std::printf("Back end %s, with no device\n", weft::backend_name());
    if (WEFT_TEST_NEEDS_DEVICE) {
      std::puts("Skipped: these tests need a GPU, and none is available");
      return WEFT_SKIP_CODE;
    }
  }
  return RUN_ALL_TESTS();
}
