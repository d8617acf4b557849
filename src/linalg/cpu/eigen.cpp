// Eigenvalues through LAPACK, a matrix at a time.
#include <cstdlib>
#include <memory>
#include <vector>

#include <weft/backend/submit.hpp>

#include "../elimination.hpp"
#include "../shapes.hpp"
#include "batches.hpp"
#include "lapack.hpp"

namespace weft::inline WEFT_ABI::detail::linalg {
namespace {

template <class T>
std::unique_ptr<T, void (*)(void*)> workspace(lapack_int count) {
  return {static_cast<T*>(allocate_host(static_cast<std::size_t>(count) * sizeof(T))), std::free};
}

/// With the workspaces that LAPACK's manual asks for, and room for blocks. Before LAPACK 3.12, a query gives
/// their sizes rounded to the nearest float, which from 2,895 rows on can be too small.
template <class T>
lapack_int call_heevd(lapack_int n, T* a, real_t<T>* values) {
  constexpr lapack_int block = 64;
  const lapack_int words = (is_complex<T> ? n * n + 2 * n : 2 * n * n + 6 * n + 1) + block * n;
  const lapack_int reals = is_complex<T> ? 2 * n * n + 5 * n + 1 : 1, integers = 5 * n + 3;
  const auto work = workspace<T>(words);
  const auto real_work = workspace<real_t<T>>(reals);
  const auto integer_work = workspace<lapack_int>(integers);
  if (!work || !real_work || !integer_work) return LAPACK_WORK_MEMORY_ERROR;
  const auto run = [&](auto... only_if_complex) {
    return lapack<T>::heevd(LAPACK_COL_MAJOR, 'V', 'L', n, a, n, values, work.get(), words,
                            only_if_complex..., integer_work.get(), integers);
  };
  if constexpr (is_complex<T>) {
    return run(real_work.get(), reals);
  } else {
    return run();
  }
}

/// `a` lies by columns without gaps, and is destroyed. False if the iteration does not converge.
template <class T>
bool decompose_hermitian(const char* operation, lapack_int n, matrix<T> a, matrix<real_t<T>> values,
                         matrix<T> vectors) {
  std::vector<real_t<T>> found(static_cast<std::size_t>(n));
  if (checked(call_heevd(n, a.data, found.data()), operation, "heevd") != 0) return false;
  for (index_t k = 0; const real_t<T> value : found) values(k++) = value;
  alone{}.each({0, n}, {0, n}, [&](index_t i, index_t k) { vectors(i, k) = a(i, k); });
  return true;
}

template <class T, class Complex = complex<real_t<T>>>
bool decompose_general(const char* operation, lapack_int n, matrix<T> a, matrix<Complex> values,
                       matrix<Complex> vectors) {
  std::vector<T> memory(static_cast<std::size_t>(n) * (static_cast<std::size_t>(n) + 2));
  T* const real = memory.data();
  T* const imag = real + n;
  const matrix<T> found{imag + n, 1, n};
  const auto run = [&](auto... parts) {
    return lapack<T>::geev(LAPACK_COL_MAJOR, 'N', 'V', n, a.data, n, parts..., nullptr, 1, found.data, n);
  };
  if constexpr (is_complex<T>) {
    if (checked(run(real), operation, "geev") != 0) return false;
    alone{}.each({0, n}, [&](index_t k) { values(k) = real[k]; });
    alone{}.each({0, n}, {0, n}, [&](index_t i, index_t k) { vectors(i, k) = found(i, k); });
  } else {
    if (checked(run(real, imag), operation, "geev") != 0) return false;
    alone{}.each({0, n}, [&](index_t k) { values(k) = {real[k], imag[k]}; });
    // A conjugate pair shares two real columns, and the one with the positive imaginary part comes first.
    alone{}.each({0, n}, {0, n}, [&](index_t i, index_t k) {
      vectors(i, k) = imag[k] == 0  ? Complex(found(i, k))
                      : imag[k] > 0 ? Complex(found(i, k), found(i, k + 1))
                                    : Complex(found(i, k - 1), -found(i, k));
    });
  }
  return true;
}

template <class T>
bool is_finite(index_t n, matrix<T> a, bool only_lower) {
  bool finite = true;
  alone{}.each({0, n}, {0, n}, [&](index_t j, index_t i) {
    finite = finite && ((only_lower && i < j) || weft::isfinite(a(i, j)));
  });
  return finite;
}

}  // namespace

void decompose(const context& call, const argument& values, const argument& vectors, const argument& a,
               bool is_hermitian) {
  const char* const operation = call.what.operation;
  refuse_recording(operation, "the host must learn at once whether a matrix fails");
  require_output(call, "eigenvalues", values, diagonal_shape(operation, a.shape));
  require_output(call, "eigenvectors", vectors, a.shape);
  const stack given = stack::of(a), line = stack::of(values, true, false), square = stack::of(vectors);
  if (given.size() == 0) return;
  // LAPACK counts the more than 2 n² words of its workspace in 32 bits.
  constexpr index_t largest = 32000;
  if (given.rows() > largest) {
    throw shape_error(std::string(operation) + ": the matrices of shape " + describe(a.shape) +
                      " have more than " + std::to_string(largest) + " rows");
  }
  const activity running = watch(call, a.shape, given.bytes() + line.bytes() + square.bytes());
  const held work = scratch_like(call, given, order::by_columns);
  copy(call, work, given);
  with_element(call, [&]<class T>(T /*zero*/) {
    const matrices<T> all = work;
    const auto n = static_cast<lapack_int>(all.rows);
    const auto each = [&](const char* cause, const auto& step) {
      report_failure(call, first_to_fail(all.count, bytes_to_share(work, square), step), a.shape, cause);
    };
    each("holds an infinity or NaN", [&](index_t at) { return is_finite(n, all[at], is_hermitian); });
    each("has eigenvalues that did not converge", [&](index_t at) {
      using wide = matrices<complex<real_t<T>>>;
      if (!is_hermitian) return decompose_general<T>(operation, n, all[at], wide(line)[at], wide(square)[at]);
      return decompose_hermitian<T>(operation, n, all[at], matrices<real_t<T>>(line)[at],
                                    matrices<T>(square)[at]);
    });
  });
}

}  // namespace weft::inline WEFT_ABI::detail::linalg
