#include "plain.hpp"

namespace {

using namespace weft;
using namespace test;

/// Keeps one element in `sparsity`, and none in row 1.
template <class T>
plain thinned(index_t rows, index_t columns, unsigned sparsity, std::mt19937& random) {
  const plain all = plain_of(random_operand<T, host>(shape(1, 1, rows, columns), random).view());
  return tabulate(all.extents, [&](index_t p, index_t q, index_t i, index_t j) {
    return i != 1 && random() % sparsity == 0 ? all(p, q, i, j) : 0;
  });
}

/// Built on the host, which spares compiling the device's algorithms for each type.
template <class T, class S>
csr_matrix<T, S> compressed(const plain& a, std::mt19937& random) {
  return csr_matrix(holding<T, host>(a, random).view().view(0, 0)).template to<S>();
}

bool solves_on_device() {
  return backend_name() == std::string("cpu") || backend_name() == std::string("cuda");
}

TEST(Csr, IsBuiltFromADenseArray) {
  const csr_matrix a(transpose(array<double, 2, device>{{0, 0, 3}, {2, 0, 4}}));
  EXPECT_EQ(a.shape(), shape(3, 2));
  EXPECT_VALUES(a.row_starts(), 0, 1, 1, 3);
  EXPECT_VALUES(a.column_indices(), 1, 0, 1);
  EXPECT_VALUES(a.values(), 2, 3, 4);
}

TEST(Csr, SortsTripletsAndAddsThoseAtOnePlace) {
  const array<int, 1, device> rows = {2, 0, 2, 2}, columns = {1, 1, 0, 1}, none_given;
  const array<double, 1, device> entries = {1, 2, 3, 4};
  csr_matrix a(shape(4, 2), rows, columns, entries);
  EXPECT_VALUES(a.row_starts(), 0, 1, 1, 3, 3);
  EXPECT_VALUES(a.column_indices(), 1, 0, 1);
  a.values() *= 2;
  EXPECT_VALUES(matmul(a, array<double, 1, device>{1, 10}), 40, 0, 106, 0);
  EXPECT_SHAPE_ERROR("csr_matrix: triplet 0 is at (2, 1), outside the shape (2, 2)",
                     csr_matrix(shape(2, 2), rows, columns, entries));
  EXPECT_SHAPE_ERROR("triplet 2 is at (2, -1)",
                     csr_matrix(shape(4, 2), rows, array<int, 1, device>{0, 0, -1, 0}, entries));
  EXPECT_SHAPE_ERROR("the columns must have shape (4,), not (0,)",
                     csr_matrix(shape(4, 2), rows, none_given, entries));
  EXPECT_SHAPE_ERROR("0 to 2147483647", csr_matrix(shape(4, index_t{1} << 31), rows, columns, entries));
  EXPECT_SHAPE_ERROR("matmul: shapes (4, 2) and (4,)", matmul(a, entries));
  for (const index_t width : {0, 2}) {
    const csr_matrix empty(shape(2, width), none_given, none_given, array<double, 1, device>());
    EXPECT_VALUES(matmul(empty, ones<double, device>(shape(width))), 0, 0);
  }
}

TEST(Csr, ProductsMatchPlainSums) {
  for_each_case([&]<class T, class S>(T, S, std::mt19937& random) {
    for (const unsigned sparsity : {1U, 9U, 60U}) {
      const plain given = thinned<T>(70, 50, sparsity, random);
      const auto a = compressed<T, S>(given, random);
      for (const index_t columns : {1, 1, 2, 5, 40}) {
        random_operand<T, S> b(shape(1, 1, 50, columns), random), c(shape(1, 1, 70, columns), random);
        matmul_into(c.view().view(0, 0), a, b.view().view(0, 0));
        EXPECT_LE(distance(result_in(c), given * plain_of(b.view())), rounding<T>(50));
      }
    }
  });
}

TEST(Csr, TakesAlignedOperandsInEitherLayout) {
  std::mt19937 random(5);
  const plain given = thinned<float>(64, 48, 4, random);
  const auto a = compressed<float, device>(given, random);
  for (const index_t columns : {1, 2, 3, 4, 7, 8, 36}) {
    for (const int layouts : {0, 1, 2, 3}) {
      const auto padded = [&](index_t rows, bool by_rows) {
        return array<float, 2, device>(shape(rows, 36), by_rows ? layout::row_major : layout::column_major)
            .view(whole, slice(0, columns));
      };
      const auto b = padded(48, layouts < 2), c = padded(64, layouts % 2 == 0);
      b.view() = random_operand<float, device>(shape(1, 1, 48, columns), random).view().view(0, 0);
      matmul_into(c, a, b);
      EXPECT_LE(distance(plain_of(c.view(newaxis, newaxis)), given * plain_of(b.view(newaxis, newaxis))),
                rounding<float>(48));
    }
  }
}

TEST(Csr, SolvesWithOneTriangleOnly) {
  for_each_case([&]<class T, class S>(T, S, std::mt19937& random) {
    if (std::is_same_v<S, device> && !solves_on_device()) return;
    plain given = thinned<T>(40, 40, 6, random);
    for (index_t i = 0; i < 40; ++i) given(0, 0, i, i) = 2;
    const auto a = compressed<T, S>(given, random);
    for (const triangle part :
         {triangle::lower, triangle::upper, triangle::unit_lower, triangle::unit_upper}) {
      const bool is_lower = part == triangle::lower || part == triangle::unit_lower;
      const plain used = tabulate(given.extents, [&](index_t p, index_t q, index_t i, index_t j) {
        return i == j ? (part >= triangle::unit_lower ? 1 : 2) : (i > j) == is_lower ? given(p, q, i, j) : 0;
      });
      for (const index_t columns : {1, 2, 3, 4}) {
        random_operand<T, S> b(shape(1, 1, 40, columns), random), x(b.extents, random);
        const plain right = plain_of(b.view());
        for (auto* out : {&x, &b}) {
          solve_triangular_into(out->view().view(0, 0), a, b.view().view(0, 0), part);
          expect_solution<T>(used, result_in(*out), right);
        }
      }
    }
  });
}

TEST(LargeCsr, TakesMoreColumnsThanAGridHasGroups) {
  const csr_matrix a(array<double, 2, device>{{2, 0}, {1, 4}});
  for (const layout order : {layout::row_major, layout::column_major}) {
    array<double, 2, device> x(shape(2, 16 * 65536 + 2), order), b(x.shape(), order), again(x.shape(), order);
    x = numbered<device>(x.shape());
    matmul_into(b, a, x);
    EXPECT_TRUE(values(b) == values(matmul(array<double, 2, device>{{2, 0}, {1, 4}}, x)));
    if (!solves_on_device()) continue;
    solve_triangular_into(again, a, b, triangle::lower);
    EXPECT_TRUE(values(again) == values(x));
  }
}

TEST(Csr, ASolveThatCannotBeDoneSaysWhy) {
  const csr_matrix a(array<double, 2, device>{{1, 0}, {3, 0}});
  const array<double, 1, device> b = {1, 5};
  if (!solves_on_device()) {
    EXPECT_ERROR(device_error, "only on the CPU and on CUDA", solve_triangular(a, b, triangle::lower));
    return;
  }
  EXPECT_ERROR(linalg_error, "singular, with 0 on the diagonal in row 1",
               solve_triangular(a, b, triangle::lower));
  EXPECT_VALUES(solve_triangular(a, b, triangle::unit_lower), 1, 2);
}

}  // namespace
