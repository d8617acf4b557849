// The procedures of the Fortran module: descriptors and Fortran's order of axes, over the C interface.
#include <weft/weft.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../c/arrays.hpp"
#include "descriptor.hpp"

using namespace weft;
using namespace weft::detail;

namespace {

/// `work` gives a status. As in Fortran's own statements, an error without a `stat` ends the program.
template <class Work>
void report(int* stat, const Work& work) {
  int returned = WEFT_OK;
  const int thrown = catch_errors([&] { returned = work(); });
  const int status = thrown != WEFT_OK ? thrown : returned;
  if (stat != nullptr) {
    *stat = status;
  } else if (status != WEFT_OK) {
    std::fprintf(stderr, "%s\n", weft_last_error());
    std::exit(EXIT_FAILURE);  // NOLINT(concurrency-mt-unsafe)
  }
}

/// With Fortran's order of axes.
weft_array array_in(const char* operation, const CFI_cdesc_t* given) {
  using c::types;
  const auto* const type = std::find(std::begin(types), std::end(types), dtype_in(*given));
  if (type == std::end(types))
    throw type_error(std::string(operation) + ": cannot take " + type_name_in(*given));
  if (given->rank > max_rank)
    throw shape_error(std::string(operation) + ": the rank is " + std::to_string(given->rank) +
                      ", and the highest is 8");
  weft_array result{given->base_addr, WEFT_INT32 + static_cast<int>(type - types), given->rank, {}, {}};
  index_t lower_bounds[max_rank];
  read_descriptor(operation, given, {*type, given->elem_len, 1}, given->rank, result.shape, result.strides,
                  lower_bounds);
  return result;
}

/// Fortran's batch follows the `leading` axes of each matrix or vector, and C's comes first.
weft_array with_batch_first(weft_array given, int leading) {
  if (given.rank < leading) return given;
  for (int64_t* list : {given.shape, given.strides}) std::rotate(list, list + leading, list + given.rank);
  return given;
}

std::vector<index_t> integers_in(const char* operation, const CFI_cdesc_t* given) {
  std::vector<index_t> list;
  if (given == nullptr) return list;
  if (dtype_in(*given) == dtype::int64) {
    for (const index_t value : from_fortran<const std::int64_t, 1>(given, operation)) list.push_back(value);
  } else {
    for (const index_t value : from_fortran<const std::int32_t, 1>(given, operation)) list.push_back(value);
  }
  return list;
}

int allocate(CFI_cdesc_t* pointer, const CFI_cdesc_t* shape_given, const CFI_cdesc_t* lower_given,
             int space) {
  const char* const operation = "weft_allocate";
  const auto rank = static_cast<std::size_t>(static_cast<unsigned char>(pointer->rank));
  const std::vector<index_t> extents = integers_in(operation, shape_given);
  const std::vector<index_t> lower =
      lower_given != nullptr ? integers_in(operation, lower_given) : std::vector<index_t>(rank, 1);
  CFI_setpointer(pointer, nullptr, nullptr);
  if (extents.size() != rank || lower.size() != rank) {
    throw shape_error("weft_allocate: the shape and the lower bounds each need " + std::to_string(rank) +
                      " entries, for a pointer of that rank");
  }
  const index_t size = checked_size(operation, {extents.data(), static_cast<int>(rank)}, pointer->elem_len);
  void* address = nullptr;
  if (const int status = weft_allocate(&address, static_cast<std::size_t>(size) * pointer->elem_len, space))
    return status;
  CFI_CDESC_T(CFI_MAX_RANK) room;
  auto* const target = reinterpret_cast<CFI_cdesc_t*>(&room);
  if (CFI_establish(target, address, CFI_attribute_pointer, pointer->type, pointer->elem_len, pointer->rank,
                    extents.data()) == CFI_SUCCESS &&
      CFI_setpointer(pointer, target, lower.data()) == CFI_SUCCESS)
    return WEFT_OK;
  weft_free(address);
  throw weft::error("weft_allocate: the Fortran runtime refused the pointer");
}

int deallocate(CFI_cdesc_t* pointer) {
  const int status = weft_free(pointer->base_addr);
  if (status == WEFT_OK) CFI_setpointer(pointer, nullptr, nullptr);
  return status;
}

using transform = int (*)(const weft_array*, const weft_array*, int, const int*);

int run_transform(const char* operation, transform function, const CFI_cdesc_t* out, const CFI_cdesc_t* in,
                  const CFI_cdesc_t* dims) {
  const weft_array target = array_in(operation, out), source = array_in(operation, in);
  std::vector<int> axes;
  for (const index_t dim : dims != nullptr ? integers_in(operation, dims) : std::vector<index_t>{1}) {
    if (dim < 1 || dim > source.rank) {
      throw shape_error(std::string(operation) + ": dimension " + std::to_string(dim) +
                        " is not between 1 and " + std::to_string(source.rank));
    }
    axes.insert(axes.begin(), static_cast<int>(dim - 1));
  }
  return function(&target, &source, static_cast<int>(axes.size()), axes.data());
}

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {

// Fortran cannot give one C function several interfaces.
#define WEFT_ALLOCATION(suffix)                                                                           \
  void weft_fortran_allocate_##suffix(CFI_cdesc_t* pointer, const CFI_cdesc_t* extents, const int* space, \
                                      const CFI_cdesc_t* lower, int* stat) {                              \
    report(stat,                                                                                          \
           [&] { return allocate(pointer, extents, lower, space != nullptr ? *space : WEFT_DEVICE); });   \
  }                                                                                                       \
  void weft_fortran_free_##suffix(CFI_cdesc_t* pointer, int* stat) {                                      \
    report(stat, [&] { return deallocate(pointer); });                                                    \
  }
WEFT_ALLOCATION(i4)
WEFT_ALLOCATION(i8)
WEFT_ALLOCATION(r4)
WEFT_ALLOCATION(r8)
WEFT_ALLOCATION(c4)
WEFT_ALLOCATION(c8)

#define WEFT_TRANSFORM(kind)                                                                       \
  void weft_fortran_##kind(const CFI_cdesc_t* out, const CFI_cdesc_t* in, const CFI_cdesc_t* dims, \
                           int* stat) {                                                            \
    report(stat, [&] { return run_transform("weft_" #kind, weft_##kind, out, in, dims); });        \
  }
WEFT_TRANSFORM(fft)
WEFT_TRANSFORM(ifft)
WEFT_TRANSFORM(rfft)
WEFT_TRANSFORM(irfft)

void weft_fortran_check(int status) {
  report(nullptr, [&] { return status; });
}

void weft_fortran_set_device(int number, int* stat) {
  report(stat, [&] { return weft_set_device(number); });
}

void weft_fortran_synchronize(int* stat) { report(stat, weft_synchronize); }

void weft_fortran_copy(const CFI_cdesc_t* to, const CFI_cdesc_t* from, int* stat) {
  report(stat, [&] {
    const weft_array target = array_in("weft_copy", to), source = array_in("weft_copy", from);
    return weft_copy(&target, &source);
  });
}

void weft_fortran_lu_factor(const CFI_cdesc_t* a, const CFI_cdesc_t* pivots, int* stat) {
  report(stat, [&] {
    const weft_array matrices = with_batch_first(array_in("weft_lu_factor", a), 2);
    const weft_array swaps = with_batch_first(array_in("weft_lu_factor", pivots), 1);
    return weft_lu_factor(&matrices, &swaps);
  });
}

void weft_fortran_lu_solve(const CFI_cdesc_t* lu, const CFI_cdesc_t* pivots, const CFI_cdesc_t* b,
                           int* stat) {
  report(stat, [&] {
    const weft_array factors = with_batch_first(array_in("weft_lu_solve", lu), 2);
    const weft_array swaps = with_batch_first(array_in("weft_lu_solve", pivots), 1);
    const weft_array sides = with_batch_first(array_in("weft_lu_solve", b), b->rank == lu->rank ? 2 : 1);
    return weft_lu_solve(&factors, &swaps, &sides);
  });
}

}  // extern "C"
#pragma GCC visibility pop
