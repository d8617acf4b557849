// Reductions into an output that already exists.
#include <cmath>
#include <complex>
#include <cstdint>
#include <type_traits>

#include <weft/weft.hpp>

#include "bench/device/operand.hpp"
#include "bench/timing.hpp"

namespace weft::bench {
namespace {

// Each operation names its reducer, its result type, and a plain loop over `element(0..length)`.
template <class T>
struct sum_of {
  using reducer = reducers::sum;
  using result = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;

  template <class Element>
  static wide_t<T> plain(index_t length, Element element) {
    wide_t<T> total = 0;
    for (index_t i = 0; i < length; ++i) total += element(i);
    return total;
  }
};

template <class T>
struct logsumexp_of {
  using reducer = reducers::logsumexp;
  using result = T;

  template <class Element>
  static double plain(index_t length, Element element) {
    double total = 0;
    for (index_t i = 0; i < length; ++i) total += std::exp(element(i));
    return std::log(total);
  }
};

template <class T>
struct variance_of {
  using reducer = reducers::var;
  using result = T;

  template <class Element>
  static double plain(index_t length, Element element) {
    const double centre = sum_of<T>::plain(length, element) / static_cast<double>(length);
    double total = 0;
    for (index_t i = 0; i < length; ++i) total += (element(i) - centre) * (element(i) - centre);
    return total / static_cast<double>(length);
  }
};

// Single precision is held to the library's promise of 4e-6; double allows for the plain loop's error.
template <class T>
tolerance reduction_tolerance() {
  if (std::is_integral_v<T>) return {};
  if (std::is_same_v<T, float16>) return {0, 2 * epsilon<T>()};
  return {0, epsilon<T>() == epsilon<float>() ? 4e-6 : 1e-11};
}

template <template <class> class Operation, class T>
measurement reduce_matrix(const variant& which, shape_t<2> extents, int axis) {
  using operation = Operation<T>;
  shape_t<2> kept = extents;
  kept[axis] = 1;
  auto in = operand<T, 2>::input(which, extents, 1);
  auto out = operand<typename operation::result, 2>::output(which, kept);
  auto result = out.elements();
  const auto a = in.elements();
  const auto statement = [&] { reduce_into(result, a, typename operation::reducer{}); };
  statement();
  out.check(reduction_tolerance<T>(), [&](shape_t<2> i) {
    return operation::plain(extents[axis],
                            [&](index_t k) { return in[axis == 0 ? shape(k, i[1]) : shape(i[0], k)]; });
  });
  return {operand_label(a), bytes_of(a, result), time_on_device(statement, which.size)};
}

template <template <class> class Operation, class T>
measurement inner(const variant& which) {
  return reduce_matrix<Operation, T>(which, which.square<T>(), 1);
}

template <template <class> class Operation, class T>
measurement outer(const variant& which) {
  return reduce_matrix<Operation, T>(which, which.square<T>(), 0);
}

template <index_t Columns, int Axis>
measurement narrow_sum(const variant& which) {
  return reduce_matrix<sum_of, float>(which, which.narrow(Columns), Axis);
}

template <class T>
measurement sum_short(const variant& which) {
  return reduce_matrix<sum_of, T>(
      which, which.extents<T, float>(shape(1 << 26, 3), shape(1 << 24, 3), shape(1 << 18, 3)), 1);
}

measurement sum_1000(const variant& which) {
  return reduce_matrix<sum_of, float>(which, shape(1000, 1000), 1);
}

template <class T>
measurement sum_all(const variant& which) {
  const shape_t<1> n = which.extents<T, float>(shape(1 << 28), shape(1 << 26), shape(1 << 20));
  // Small enough that the sum of 2^29 values stays below the largest float16.
  const float scale = std::is_same_v<T, float16> ? 0x1p-13F : 1;
  auto in = operand<T, 1>::input(which, n, 1, scale);
  auto out = operand<typename sum_of<T>::result, 1>::output(which, shape(1));
  auto result = out.elements();
  const auto a = in.elements();
  const auto statement = [&] { reduce_into(result, a, reducers::sum{}); };
  statement();
  const index_t length = n[0];
  double real_total = 0;
  double imag_total = 0;
#pragma omp parallel for reduction(+ : real_total, imag_total)
  for (index_t i = 0; i < length; ++i) {
    const std::complex<double> x = in[shape(i)];
    real_total += x.real();
    imag_total += x.imag();
  }
  out.check(reduction_tolerance<T>(),
            [&](shape_t<1>) { return std::complex<double>(real_total, imag_total); });
  return {operand_label(a), bytes_of(a, result), time_on_device(statement, which.size)};
}

template <class T>
measurement sum_axes(const variant& which) {
  const shape_t<4> n =
      which.extents<T, float>(shape(128, 128, 128, 128), shape(96, 96, 96, 96), shape(32, 32, 32, 32));
  auto in = operand<T, 4>::input(which, n, 1);
  auto out = operand<typename sum_of<T>::result, 4>::output(which, shape(n[0], 1, n[2], 1));
  auto result = out.elements();
  const auto a = in.elements();
  const auto statement = [&] { reduce_into(result, a, reducers::sum{}); };
  statement();
  out.check(reduction_tolerance<T>(), [&](const shape_t<4>& i) {
    wide_t<T> total = 0;
    for (index_t j = 0; j < n[1]; ++j) {
      for (index_t l = 0; l < n[3]; ++l) total += in[shape(i[0], j, i[2], l)];
    }
    return total;
  });
  return {operand_label(a), bytes_of(a, result), time_on_device(statement, which.size)};
}

}  // namespace

void add_reductions(std::vector<workload>& rows) {
  using c64 = complex<float>;
  using i32 = std::int32_t;
  add_row(rows, "sum_1000", sum_1000);
  add_family(
      rows, "sum_all", 1, sum_all<float>,
      {{"f64", sum_all<double>}, {"f16", sum_all<float16>}, {"i32", sum_all<i32>}, {"c64", sum_all<c64>}});
  add_family(rows, "sum_inner", 2, inner<sum_of, float>,
             {{"f64", inner<sum_of, double>},
              {"f16", inner<sum_of, float16>},
              {"i32", inner<sum_of, i32>},
              {"c64", inner<sum_of, c64>},
              {"inner17", narrow_sum<17, 1>}});
  add_family(rows, "sum_outer", 2, outer<sum_of, float>,
             {{"f64", outer<sum_of, double>},
              {"f16", outer<sum_of, float16>},
              {"i32", outer<sum_of, i32>},
              {"c64", outer<sum_of, c64>},
              {"inner3", narrow_sum<3, 0>},
              {"inner17", narrow_sum<17, 0>}});
  add_family(rows, "sum_short", 2, sum_short<float>,
             {{"f64", sum_short<double>},
              {"f16", sum_short<float16>},
              {"i32", sum_short<i32>},
              {"c64", sum_short<c64>}});
  add_family(rows, "sum_axes", 4, sum_axes<float>,
             {{"f64", sum_axes<double>},
              {"f16", sum_axes<float16>},
              {"i32", sum_axes<i32>},
              {"c64", sum_axes<c64>}});
  add_family(rows, "lse_inner", 2, inner<logsumexp_of, float>,
             {{"f64", inner<logsumexp_of, double>}, {"f16", inner<logsumexp_of, float16>}});
  add_family(rows, "lse_outer", 2, outer<logsumexp_of, float>,
             {{"f64", outer<logsumexp_of, double>}, {"f16", outer<logsumexp_of, float16>}});
  add_family(rows, "var_outer", 2, outer<variance_of, float>,
             {{"f64", outer<variance_of, double>}, {"f16", outer<variance_of, float16>}});
}

}  // namespace weft::bench
