// Copies between the host's vectors and the device's arrays.
#pragma once

#include <span>
#include <vector>
#include <weft/weft.hpp>

namespace weft::track {

template <class T>
array<T, 1, device> upload(std::span<const T> items) {
  return adapt<host>(items.data(), shape(std::ssize(items))).template to<device>();
}

template <class T>
array<T, 1, device> upload(const std::vector<T>& items) {
  return upload(std::span<const T>(items));
}

template <class T>
std::vector<T> download(const array<T, 1, device>& items) {
  const array<T, 1> copy = items.template to<host>();
  return {copy.data(), copy.data() + copy.size()};
}

}  // namespace weft::track
