// Element-wise statements and permutations.
#include <cstdint>

#include <weft/weft.hpp>

#include "bench/device/operand.hpp"
#include "bench/timing.hpp"

namespace weft::bench {
namespace {

template <class T>
shape_t<1> long_vector(const variant& which) {
  return which.extents<T, double>(shape(1 << 27), shape(1 << 25), shape(1 << 19));
}

measurement copy(const variant& which) {
  auto in = operand<double, 1>::input(which, long_vector<double>(which), 1);
  auto out = operand<double, 1>::output(which, long_vector<double>(which));
  auto a = out.elements();
  const auto b = in.elements();
  const auto statement = [&] { a.view() = b; };
  statement();
  out.check({}, [&](shape_t<1> i) { return in[i]; });
  return {operand_label(a), bytes_of(a, b), time_on_device(statement, which.size)};
}

template <class T>
measurement triad_of(const variant& which, shape_t<1> extents) {
  auto first = operand<T, 1>::input(which, extents, 1);
  auto second = operand<T, 1>::input(which, extents, 2);
  auto out = operand<T, 1>::output(which, extents);
  auto a = out.elements();
  const auto b = first.elements();
  const auto c = second.elements();
  const auto statement = [&] { a = b + 3 * c; };
  statement();
  out.check({4 * epsilon<T>()}, [&](shape_t<1> i) { return first[i] + 3.0 * second[i]; });
  return {operand_label(a), bytes_of(a, b, c), time_on_device(statement, which.size)};
}

template <class T>
measurement triad(const variant& which) {
  return triad_of<T>(which, long_vector<T>(which));
}

measurement small_triad(const variant& which) { return triad_of<double>(which, shape(1024)); }

template <class T>
measurement broadcast_of(const variant& which, shape_t<2> extents) {
  auto matrix = operand<T, 2>::input(which, extents, 1);
  auto across = operand<T, 1>::input(which, shape(extents[1]), 2);
  auto down = operand<T, 2>::input(which, shape(extents[0], 1), 3);
  auto out = operand<T, 2>::output(which, extents);
  auto a = out.elements();
  const auto b = matrix.elements();
  const auto row = across.elements();
  const auto column = down.elements();
  const auto statement = [&] { a = b * row + column; };
  statement();
  out.check({4 * epsilon<T>()},
            [&](shape_t<2> i) { return matrix[i] * across[shape(i[1])] + down[shape(i[0], 0)]; });
  return {operand_label(a), bytes_of(a, b, row, column), time_on_device(statement, which.size)};
}

template <class T>
measurement broadcast(const variant& which) {
  return broadcast_of<T>(which, which.square<T>());
}

template <index_t Columns>
measurement narrow_broadcast(const variant& which) {
  return broadcast_of<float>(which, which.narrow(Columns));
}

template <class T>
measurement transpose_of(const variant& which, shape_t<2> extents) {
  auto in = operand<T, 2>::input(which, extents, 1);
  auto out = operand<T, 2>::output(which, shape(extents[1], extents[0]));
  auto a = out.elements();
  const auto b = in.elements();
  const auto statement = [&] { a.view() = transpose(b); };
  statement();
  out.check({}, [&](shape_t<2> i) { return in[shape(i[1], i[0])]; });
  return {operand_label(b), bytes_of(a, b), time_on_device(statement, which.size)};
}

template <class T>
measurement transpose_matrix(const variant& which) {
  return transpose_of<T>(which, which.square<T>());
}

template <index_t Columns>
measurement narrow_transpose(const variant& which) {
  return transpose_of<float>(which, which.narrow(Columns));
}

template <class T>
measurement permute6(const variant& which) {
  const shape_t<6> n = which.extents<T, double>(shape(16, 24, 24, 20, 24, 32), shape(16, 6, 24, 20, 24, 32),
                                                shape(4, 4, 6, 10, 12, 32));
  auto in = operand<T, 6>::input(which, n, 1);
  auto out = operand<T, 6>::output(which, shape(n[5], n[1], n[3], n[2], n[0], n[4]));
  auto a = out.elements();
  const auto b = in.elements();
  const auto statement = [&] { a.view() = transpose(b, axes(5, 1, 3, 2, 0, 4)); };
  statement();
  out.check({}, [&](const shape_t<6>& i) { return in[shape(i[4], i[1], i[3], i[2], i[5], i[0])]; });
  return {operand_label(b), bytes_of(a, b), time_on_device(statement, which.size)};
}

}  // namespace

void add_statements(std::vector<workload>& rows) {
  add_row(rows, "copy", copy);
  add_row(rows, "launch", small_triad);
  add_family(rows, "triad", 1, triad<double>,
             {{"f32", triad<float>},
              {"f16", triad<float16>},
              {"i8", triad<std::int8_t>},
              {"c128", triad<complex<double>>}});
  add_family(rows, "broadcast", 2, broadcast<float>,
             {{"f64", broadcast<double>},
              {"f16", broadcast<float16>},
              {"i8", broadcast<std::int8_t>},
              {"c64", broadcast<complex<float>>},
              {"inner3", narrow_broadcast<3>},
              {"inner17", narrow_broadcast<17>}});
  add_family(rows, "transpose", 2, transpose_matrix<float>,
             {{"f64", transpose_matrix<double>},
              {"f16", transpose_matrix<float16>},
              {"i8", transpose_matrix<std::int8_t>},
              {"c128", transpose_matrix<complex<double>>},
              {"inner3", narrow_transpose<3>},
              {"inner17", narrow_transpose<17>}});
  add_family(rows, "permute6", 6, permute6<double>,
             {{"f32", permute6<float>}, {"f16", permute6<float16>}, {"c128", permute6<complex<double>>}});
}

}  // namespace weft::bench
