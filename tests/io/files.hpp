// A scratch folder for each test, and .npy files put together without the library.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <weft/weft.hpp>

namespace weft::test {

class with_folder : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = std::filesystem::temp_directory_path() / "weft-test-XXXXXX";
    ASSERT_NE(::mkdtemp(pattern.data()), nullptr);
    folder = pattern;
    path = folder / "a.npy";
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::filesystem::path folder;
  std::filesystem::path path;
};

inline void write_file(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::remove(path);  // Some file systems wait for the disk when a file is overwritten.
  std::ofstream(path, std::ios::binary) << bytes;
}

inline std::string read_file(const std::filesystem::path& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

/// A version 2 file, whose header may have any length.
inline std::string npy_bytes(const std::string& dictionary, const std::string& data = "") {
  std::string bytes("\x93NUMPY\x02\x00", 8);
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>((dictionary.size() + 1) >> shift);
  return bytes + dictionary + "\n" + data;
}

inline std::string dictionary(const std::string& descr, const std::string& extents) {
  return "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + extents + "}";
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// In row-major order.
template <class Array>
std::vector<typename Array::value_type> elements_of(const Array& a) {
  return {a.begin(), a.end()};
}

/// Whether `action` throws an io_error that names `path` and, apart from that, says `words`.
template <class Action>
::testing::AssertionResult fails_saying(const std::string& path, const std::string& words, Action action) {
  try {
    action();
  } catch (const io_error& failure) {
    std::string message = failure.what();
    const std::size_t at = message.find(path);
    if (at != std::string::npos && message.find(words, at + path.size()) != std::string::npos) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "expected \"" << words << "\" in: " << message;
  }
  return ::testing::AssertionFailure() << "no error; expected \"" << words << "\"";
}

}  // namespace weft::test
