#include <filesystem>
#include <fstream>
#include <iterator>

#include <gtest/gtest.h>

#include "tests/fuzz/entry.hpp"

namespace weft::fuzz {
namespace {

TEST(KeptInputs, AreReadUnlessTheirNamesStartWithBad) {
  for (const auto& [name, parse] : entries()) {
    for (const auto& input : std::filesystem::directory_iterator(WEFT_FUZZ_INPUTS + name)) {
      SCOPED_TRACE(input.path());
      std::ifstream file(input.path(), std::ios::binary);
      const std::string bytes(std::istreambuf_iterator<char>(file), {});
      EXPECT_EQ(run(parse, bytes), !input.path().filename().string().starts_with("bad"));
      for (std::size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / 100)
        run(parse, bytes.substr(0, size));
    }
  }
}

}  // namespace
}  // namespace weft::fuzz
