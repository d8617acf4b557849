// The elements of the benchmarks' arrays: random inputs, poison for outputs, and names.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include <weft/weft.hpp>

namespace weft::bench {

template <class T>
inline constexpr bool has_two_parts = std::is_same_v<T, complex<float>> || std::is_same_v<T, complex<double>>;

WEFT_FN inline std::uint32_t hash(std::uint32_t seed, index_t position) {
  std::uint32_t x = static_cast<std::uint32_t>(position) * 0x9E3779B1U + seed * 0x7F4A7C15U;
  x = (x ^ (x >> 15)) * 0x85EBCA6BU;
  return (x ^ (x >> 13)) * 0xC2B2AE35U;
}

/// Random values that depend only on the position, so that the host can check a device's result
/// without a copy of its inputs. Real parts lie in [0, scale); integers in [0, 8), to avoid overflow.
template <class T>
struct noise {
  std::uint32_t seed;
  float scale = 1;  ///< A power of two, so that every back end gives the same bits.

  WEFT_FN T operator()(index_t position) const {
    if constexpr (has_two_parts<T>) {
      const noise<typename T::value_type> part{seed, scale};
      return T(part(2 * position), part(2 * position + 1));
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(hash(seed, position) >> 29);
    } else if constexpr (std::is_same_v<T, double>) {
      return static_cast<double>(hash(seed, position)) * 0x1p-32 * static_cast<double>(scale);
    } else {
      return static_cast<T>(static_cast<float>(hash(seed, position) >> 8) * 0x1p-24F * scale);
    }
  }
};

/// What an output holds before a statement runs. No workload gives a result near it.
inline constexpr int poison = -100;

template <class T>
T poison_element() {
  if constexpr (has_two_parts<T>) {
    return T(poison, 0);
  } else {
    return static_cast<T>(static_cast<float>(poison));
  }
}

/// An element as the plain loops compute with it: in double precision and standard types.
template <class T>
auto widen(T x) {
  if constexpr (has_two_parts<T>) {
    return std::complex<double>(x.real(), x.imag());
  } else if constexpr (std::is_same_v<T, float16>) {
    return static_cast<double>(static_cast<float>(x));
  } else {
    return static_cast<double>(x);
  }
}

template <class T>
using wide_t = std::conditional_t<has_two_parts<T>, std::complex<double>, double>;

/// The distance from 1 to the next value; 0 for integers, whose results are exact.
template <class T>
constexpr double epsilon() {
  if constexpr (has_two_parts<T>) {
    return epsilon<typename T::value_type>();
  } else if constexpr (std::is_same_v<T, float16>) {
    return 0x1p-10;
  } else {
    return static_cast<double>(std::numeric_limits<T>::epsilon());
  }
}

/// "f32", "i8", "c128" and so on.
template <class T>
std::string type_label() {
  const char kind = has_two_parts<T> ? 'c' : std::is_integral_v<T> ? 'i' : 'f';
  return std::string(1, kind).append(std::to_string(8 * sizeof(T)));
}

template <int N>
std::string shape_label(const shape_t<N>& extents) {
  std::string text = "(";
  for (int axis = 0; axis < N; ++axis)
    text.append(axis > 0 ? ", " : "").append(std::to_string(extents[axis]));
  return text + ")";
}

template <class Array>
std::string operand_label(const Array& a) {
  return type_label<typename Array::value_type>() + " " + shape_label(a.shape());
}

template <class... Arrays>
double bytes_of(const Arrays&... a) {
  return ((static_cast<double>(a.size()) * sizeof(typename Arrays::value_type)) + ...);
}

}  // namespace weft::bench
