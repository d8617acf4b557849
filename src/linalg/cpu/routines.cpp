// OpenBLAS and LAPACKE, and plain loops for matrices that are too small to repay a call.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <weft/backend/submit.hpp>
#include <weft/plan/strategy.hpp>

#include "../blas_layout.hpp"
#include "../elimination.hpp"
#include "../sparse_rows.hpp"
#include "batches.hpp"
#include "lanes.hpp"
#include "lapack.hpp"

namespace weft::inline WEFT_ABI::detail::linalg {
namespace {

/// `each_position`, as a step that a graph can record.
template <class Step>
void submit_each(const context& call, index_t count, index_t bytes, const Step& step) {
  submit(side::host, [=] { each_position(count, bytes, step); }, call.what);
}

/// Each caller takes one of a number of buffers that is fixed when OpenBLAS is built, and it ends the program
/// when they run out. A build without threads has no such figure, and may have no locks.
index_t most_callers_of_openblas() {
  constexpr const char* key = "MAX_THREADS=";
  const char* const found = std::strstr(openblas_get_config(), key);
  return found != nullptr ? std::strtol(found + std::strlen(key), nullptr, 10) : 1;
}

CBLAS_TRANSPOSE operation_for(bool transposes) { return transposes ? CblasTrans : CblasNoTrans; }

template <class T>
void multiply_in_loops(const context& call, const matrices<T>& c, const matrices<T>& a,
                       const matrices<T>& b) {
  submit_each(call, c.count, c.count * (c.rows + c.columns) * a.columns * index_t{sizeof(T)},
              [=](index_t position) {
                const matrix<T> out = c[position], left = a[position], right = b[position];
                alone{}.each({0, c.rows}, {0, c.columns}, [&](index_t i, index_t j) {
                  out(i, j) = row_times_column(left, right, i, j, a.columns);
                });
              });
}

template <class T>
void multiply_in_blas(const context& call, const blas_product& job) {
  const auto m = static_cast<int>(job.c.rows()), n = static_cast<int>(job.c.columns());
  const auto k = static_cast<int>(job.a.columns());
  const matrices<T> c = job.c, a = job.a, b = job.b;
  const int c_lead = job.c.lead, a_lead = job.a.lead, b_lead = job.b.lead;
  const bool a_transposed = job.a.is_transposed, b_transposed = job.b.is_transposed;
  submit_each(call, c.count, bytes_to_share(job.a, job.b), [=](index_t position) {
    const auto one = blas_scalar<T, 1>(), zero = blas_scalar<T, 0>();
    if (n > 1) {
      lapack<T>::gemm(CblasColMajor, operation_for(a_transposed), operation_for(b_transposed), m, n, k, one,
                      a[position].data, a_lead, b[position].data, b_lead, zero, c[position].data, c_lead);
    } else {
      lapack<T>::gemv(CblasColMajor, operation_for(a_transposed), a_transposed ? k : m, a_transposed ? m : k,
                      one, a[position].data, a_lead, b[position].data, b_transposed ? b_lead : 1, zero,
                      c[position].data, 1);
    }
  });
}

void multiply(const context& call, const product_job& given) {
  constexpr index_t most_terms_in_loops = 64;
  const index_t outputs = given.c.rows() * given.c.columns();
  if (outputs <= most_terms_in_loops / given.a.columns())
    return with_element(call, [&]<class T>(T) { multiply_in_loops<T>(call, given.c, given.a, given.b); });
  note(strategy::vendor);
  const blas_product job(call, given.c.rows() == 1 ? given.transposed() : given);
  with_element(call, [&]<class T>(T) { multiply_in_blas<T>(call, job); });
  copy(call, job.output, job.c);
}

template <class T>
bool factor_in_lapack(const context& call, const blas_matrix& work, matrix<T> a, matrix<pivot_t> pivots) {
  const auto n = static_cast<lapack_int>(work.rows());
  if (pivots.data != nullptr) {
    std::vector<lapack_int> swaps(static_cast<std::size_t>(n));
    const lapack_int status = lapack<T>::getrf(LAPACK_COL_MAJOR, n, n, a.data, work.lead, swaps.data());
    for (index_t k = 0; const lapack_int row : swaps) pivots(k++) = static_cast<pivot_t>(row - 1);
    return checked(status, call.what.operation, "getrf") == 0;
  }
  const lapack_int status =
      lapack<T>::potrf(LAPACK_COL_MAJOR, work.is_transposed ? 'U' : 'L', n, a.data, work.lead);
  if (checked(status, call.what.operation, "potrf") != 0) return false;
  for (index_t outer = 0; outer < n; ++outer) {
    T* const line = a.data + outer * work.lead;
    if (!(weft::real(line[outer]) > 0)) return false;  // OpenBLAS takes NaN for positive.
    work.is_transposed ? std::fill(line + outer + 1, line + n, T{}) : std::fill(line, line + outer, T{});
  }
  return true;
}

index_t factor(const context& call, const factorisation& out, const stack& a) {
  if (out.kind == form::banded) {
    return with_element(call, [&]<class T>(T) {
      const eliminator<T> bands = out;
      return first_to_fail(
          a.count(), out.pivots.size() * (out.lower + out.upper + 1) * a.element_size,
          [&](index_t position) { return bands.eliminate(alone{}, position, {0, a.rows()}); });
    });
  }
  if (a.rows() <= largest_in_lanes) return factor_in_lanes(call, out, a);
  note(strategy::vendor);
  const blas_matrix work = for_lapack(call, out, a);
  const index_t failure = with_element(call, [&]<class T>(T) {
    const matrices<T> all = work;
    const matrices<pivot_t> pivots = out.pivots;
    return first_to_fail(all.count, bytes_to_share(work, a), [&](index_t position) {
      return factor_in_lapack<T>(call, work, all[position],
                                 out.has_pivots() ? pivots[position] : pivots.first);
    });
  });
  copy(call, out.factors, work);
  return failure;
}

template <class T>
void substitute_in_loops(const context& call, const eliminator<T>& given, const matrices<T>& x) {
  const index_t bytes_each = x.rows * least(x.rows, given.lower + given.upper + 1) * index_t{sizeof(T)};
  submit_each(call, x.count * x.columns, least(x.count * x.columns, 1 << 20) * bytes_each, [=](index_t line) {
    const index_t position = x.columns == 1 ? line : line / x.columns;
    given.substitute(alone{}, position, x[position].from(0, line - position * x.columns));
  });
}

template <class T>
void substitute_in_blas(const context& call, const eliminator<T>& given, const blas_systems& job) {
  const matrices<T> factors = job.factors, x = job.x;
  const int factors_lead = job.factors.lead, x_lead = job.x.lead;
  submit_each(call, x.count, bytes_to_share(job.factors, job.x), [=, steps = job.steps](index_t position) {
    if (given.has_pivots) {
      for (index_t j = 0; j < x.columns; ++j) given.swap_rows(position, x[position].from(0, j));
    }
    for (const triangular_step& step : steps) {
      lapack<T>::trsm(CblasColMajor, step.on_right ? CblasRight : CblasLeft,
                      step.is_upper ? CblasUpper : CblasLower,
                      step.operation == 'C' ? CblasConjTrans : operation_for(step.operation == 'T'),
                      step.is_unit ? CblasUnit : CblasNonUnit, step.rows, step.columns, blas_scalar<T, 1>(),
                      factors[position].data, factors_lead, x[position].data, x_lead);
    }
  });
}

void substitute(const context& call, const factorisation& given, const stack& x, const stack& b) {
  const index_t most_terms_in_loops = x.columns() == 1 ? 64 * 64 : 200;
  if (given.kind == form::banded || x.rows() * x.columns() <= most_terms_in_loops / x.rows()) {
    copy(call, x, b);
    return with_element(call, [&]<class T>(T) { substitute_in_loops<T>(call, given, x); });
  }
  note(strategy::vendor);
  const blas_systems job(call, given, x);
  copy(call, job.x, b);
  with_element(call, [&]<class T>(T) { substitute_in_blas<T>(call, given, job); });
  copy(call, x, job.x);
}

void multiply_sparse(const context& call, const stack& out, const sparse_argument& given, const stack& b) {
  with_element(call, [&]<class T>(T) {
    const sparse_rows<T> a = given;
    const matrix<T> y = matrices<T>(out).first, x = matrices<T>(b).first;
    const index_t columns = out.columns();
    submit_each(call, out.rows(), out.bytes() + given.nonzeros * columns * out.element_size, [=](index_t i) {
      for (index_t j = 0; j < columns; ++j) y(i, j) = a.row_times(i, x.from(0, j));
    });
  });
}

template <class T>
void solve_column(const sparse_rows<T>& a, triangle part, index_t order, matrix<T> x, matrix<T> b) {
  for (index_t step = 0; step < order; ++step) {
    const index_t i = is_lower(part) ? step : order - 1 - step;
    T rest = b(i), diagonal = 1;
    for (index_t at = a.starts[i]; at < a.starts[i + 1]; ++at) {
      const index_t j = a.columns[at];
      if (j == i) diagonal = a.values[at];
      if (is_lower(part) ? j < i : j > i) rest -= a.values[at] * x(j);
    }
    x(i) = is_unit(part) ? rest : rest / diagonal;
  }
}

}  // namespace

const routines cpu_routines = {multiply, factor, substitute, multiply_sparse};

index_t bytes_to_share(const stack& a, const stack& b) {
  constexpr index_t threaded_by_openblas = 64;
  for (const stack& each : {a, b}) {
    if (each.rows() * each.columns() >= threaded_by_openblas * threaded_by_openblas) return 0;
  }
  static const index_t callers = most_callers_of_openblas();
  const index_t bytes = a.bytes() + b.bytes(), each = planner_thresholds().bytes_per_thread;
  return bytes / each > callers ? callers * each : bytes;
}

index_t solve_sparse_on_cpu(const context& call, const stack& x, const sparse_argument& given, triangle part,
                            const stack& b) {
  return with_element(call, [&]<class T>(T zero) {
    const sparse_rows<T> a = given;
    const index_t bytes = given.nonzeros * x.element_size;
    const index_t failure =
        is_unit(part) ? no_failure
                      : first_to_fail(x.rows(), bytes, [&](index_t i) { return a.diagonal(i) != zero; });
    if (failure != no_failure) return failure;
    const matrix<T> out = matrices<T>(x).first, right = matrices<T>(b).first;
    each_position(x.columns(), x.columns() * bytes,
                  [&](index_t j) { solve_column(a, part, x.rows(), out.from(0, j), right.from(0, j)); });
    return no_failure;
  });
}

}  // namespace weft::inline WEFT_ABI::detail::linalg
