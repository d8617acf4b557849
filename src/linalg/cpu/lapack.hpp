// The routines of CBLAS and LAPACKE by element type.
#pragma once

#include <string>

#include <weft/core/complex.hpp>
#include <weft/core/error.hpp>

// NOLINTBEGIN(readability-identifier-naming): LAPACKE's names.
#define lapack_complex_float weft::complex<float>
#define lapack_complex_double weft::complex<double>
// NOLINTEND(readability-identifier-naming)
#include <cblas.h>
#include <lapacke.h>

namespace weft::inline WEFT_ABI::detail::linalg {

template <class T>
struct lapack;

#define WEFT_LAPACK(T, prefix, hermitian)                                \
  template <>                                                            \
  struct lapack<T> {                                                     \
    static constexpr auto gemm = cblas_##prefix##gemm;                   \
    static constexpr auto gemv = cblas_##prefix##gemv;                   \
    static constexpr auto trsm = cblas_##prefix##trsm;                   \
    static constexpr auto getrf = LAPACKE_##prefix##getrf_work;          \
    static constexpr auto potrf = LAPACKE_##prefix##potrf_work;          \
    static constexpr auto geev = LAPACKE_##prefix##geev;                 \
    static constexpr auto heevd = LAPACKE_##prefix##hermitian##evd_work; \
  }

WEFT_LAPACK(float, s, sy);
WEFT_LAPACK(double, d, sy);
WEFT_LAPACK(complex<float>, c, he);
WEFT_LAPACK(complex<double>, z, he);
#undef WEFT_LAPACK

/// A factor as CBLAS takes it: a real one by value, a complex one by address.
template <class T, int Value>
auto blas_scalar() {
  static constexpr T value = Value;
  if constexpr (is_complex<T>) {
    return &value;
  } else {
    return value;
  }
}

/// Throws for a negative status, which is LAPACKE's for a bad argument or for want of memory.
inline lapack_int checked(lapack_int status, const char* operation, const char* routine) {
  if (status >= 0) return status;
  const std::string text =
      std::string(operation) + ": LAPACK's " + routine + " gave info = " + std::to_string(status);
  if (status == LAPACK_WORK_MEMORY_ERROR) throw out_of_memory(text);
  throw error(text);
}

}  // namespace weft::inline WEFT_ABI::detail::linalg
