// Two 32-bit values as one key for a radix sort.
#pragma once

#include <cstdint>
#include <weft/core/config.hpp>

namespace weft::track {

/// Bits that rise with a number, to the precision of a float.
WEFT_INLINE std::uint32_t rising_bits(double x) {
  const auto rounded = static_cast<float>(x);
  std::uint32_t bits;
  __builtin_memcpy(&bits, &rounded, sizeof bits);
  return bits >> 31 != 0 ? ~bits : bits | 0x80000000U;
}

WEFT_INLINE std::uint64_t key_of(std::uint32_t major, std::uint32_t minor) {
  return std::uint64_t{major} << 32 | minor;
}

}  // namespace weft::track
