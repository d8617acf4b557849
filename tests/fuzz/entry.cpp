#include "tests/fuzz/entry.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include <weft/core/error.hpp>

namespace weft::fuzz {

std::map<std::string, entry>& entries() {
  static std::map<std::string, entry> all;
  return all;
}

bool run(entry parse, std::string_view bytes) {
  try {
    parse(bytes);
    return true;
  } catch (const weft::error& refusal) {
    const std::string_view message = refusal.what();
    const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n'; };
    require(!message.empty() && std::ranges::none_of(message, is_control), "a message is plain text");
    return false;
  }
}

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(std::string("it is not true that ") + property);
}

std::string file_with(std::string_view bytes) {
  static const int file = ::memfd_create("input", 0);
  require(::ftruncate(file, 0) == 0 && ::pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "the input can be stored");
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace weft::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name. tools/fuzz links one entry at a time.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  weft::fuzz::run(weft::fuzz::entries().begin()->second, {reinterpret_cast<const char*>(data), size});
  return 0;
}
