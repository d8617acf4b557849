// What BEAGLE's functions share as calls of the engine. The engine checks indices; pointers and counts are
// checked here.
#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <stdexcept>

#include "apps/phylo/beagle/beagle.h"
#include "apps/phylo/beagle/instance_table.hpp"

namespace weft::phylo::beagle {

inline constinit instance_table instances;

/// Thrown once the results are written.
struct likelihood_is_nan {};

/// For use in a handler.
inline int code_of_exception() noexcept {
  try {
    throw;
  } catch (const likelihood_is_nan&) {
    return BEAGLE_ERROR_FLOATING_POINT;
  } catch (const range_error&) {
    return BEAGLE_ERROR_OUT_OF_RANGE;
  } catch (const weft::out_of_memory&) {
    return BEAGLE_ERROR_OUT_OF_MEMORY;
  } catch (const std::bad_alloc&) {
    return BEAGLE_ERROR_OUT_OF_MEMORY;
  } catch (const std::length_error&) {
    return BEAGLE_ERROR_OUT_OF_MEMORY;
  } catch (const weft::error&) {
    return BEAGLE_ERROR_GENERAL;
  } catch (...) {
    return BEAGLE_ERROR_UNIDENTIFIED_EXCEPTION;
  }
}

template <class Action>
int with_instance(int number, const Action& action) noexcept {
  beagle_instance* instance = instances.find(number);
  if (!instance) return BEAGLE_ERROR_UNINITIALIZED_INSTANCE;
  try {
    action(*instance);
    return BEAGLE_SUCCESS;
  } catch (...) {
    return code_of_exception();
  }
}

template <class Action>
int with_engine(int number, const Action& action) noexcept {
  return with_instance(number, [&](beagle_instance& instance) { action(*instance.core); });
}

inline void require(bool condition) {
  if (!condition) throw range_error("an argument of a BEAGLE function is out of range");
}

template <class T>
T* not_null(T* pointer) {
  require(pointer != nullptr);
  return pointer;
}

/// For an index that BEAGLE needs, and that the engine would take for absent.
inline int given(int index) {
  require(index >= 0);
  return index;
}

inline int below(int limit, int index) {
  require(index >= 0 && index < limit);
  return index;
}

inline std::size_t size_of(int count) { return static_cast<std::size_t>(given(count)); }

/// Checks a count and the arrays of that length, which may be null if it is 0.
template <class... T>
std::size_t length_of(int count, const T*... arrays) {
  require(count == 0 || (... && arrays));
  return size_of(count);
}

inline std::span<const int> list_of(const int* indices, int count) {
  return {indices, length_of(count, indices)};
}

inline int index_or_absent(const int* indices, std::size_t i) { return indices ? indices[i] : absent; }

}  // namespace weft::phylo::beagle
