// The host workloads over raw row-major buffers, as each contender other than weft implements them.
#pragma once

#include <cstdint>

namespace weft::bench {

/// A null entry is a workload in which the contender takes no part.
struct loop_set {
  using extent = std::int64_t;
  using matrix_loop = void (*)(float* out, const float* x, extent rows, extent columns);

  const char* name;
  matrix_loop sum_inner;
  matrix_loop sum_outer;
  matrix_loop lse_inner;
  matrix_loop lse_outer;
  /// (3, n), first axis.
  void (*sum_few)(float* out, const float* x, extent n);
  /// (n, 3), last axis.
  void (*sum_short)(float* out, const float* x, extent n);
  /// (n, n, n, n), axes 1 and 3.
  void (*sum_axes)(float* out, const float* x, extent n);
  /// b + 3 c.
  void (*triad)(double* out, const double* b, const double* c, extent n);
  /// The Laplacian of an (n, n, n) field, into the interior of another.
  void (*stencil7)(double* out, const double* u, extent n);
  /// (n, n).
  void (*transpose)(float* out, const float* x, extent n);
  /// exp(-x x) sin(x).
  void (*exp_sin)(float* out, const float* x, extent n);
  /// sum(a b).
  void (*dot)(float* out, const float* a, const float* b, extent n) = nullptr;
  void (*copy)(double* out, const double* x, extent n) = nullptr;
};

/// The reference for results: the obvious loops, in double precision.
extern const loop_set plain_loops;

/// The reference for speed: vectorised and tiled by hand, on OpenMP's current number of threads.
extern const loop_set hand_loops;

}  // namespace weft::bench
