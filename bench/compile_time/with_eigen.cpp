// A fill, a broadcast statement, a sliced statement and a sum. with_weft.cpp is the same program.
#include <cstdio>

#include <Eigen/Dense>

int main() {
  Eigen::ArrayXXd a(100, 100);
  Eigen::ArrayXXd b(100, 100);
  a = 1.5;
  b = a.rowwise() * a.row(0) + 2.0;
  a.middleRows(1, 98) = b.bottomRows(98) - 0.5 * b.topRows(98);
  std::printf("%g\n", a.sum());
}
