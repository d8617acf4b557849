// Exponentials of eigenvalues, and dense matrices from them.
#pragma once

#include "apps/phylo/engine/kernels/tile_work.hpp"

namespace weft::phylo {

/// A dense matrix is the spectral form's message for each state of a tip.
template <class T, class Team>
struct matrix_kernel {
  static constexpr int groups_per_unit = 3;

  launch_plan plan;
  const matrix_job* jobs;
  const void* tip_rows;

  template <class Group>
  WEFT_FN void operator()(const Group& group) const {
    const tile_work<T, Team, Group> work(group, plan);
    const row_layout& shape = plan.shape;
    const matrix_job job = jobs[work.task()];
    if (Team::is_alone && work.task() + 1 < plan.tasks) prefetch_matrix(jobs[work.task() + 1].exponentials);
    double* const exponentials =
        job.entries != nullptr ? work.template constants<double>() : job.exponentials;
    exponentiate(work, job, exponentials);
    if (job.entries == nullptr) return;
    if constexpr (Team::is_alone) {
      if (shape.padded == piece && job.order == 0 && !job.is_complex)
        return form_four_state_matrix(shape, job, exponentials, static_cast<const T*>(tip_rows));
    }
    work.each_tile({nullptr, shape.matrix_rows()}, [&](const tile_span& at) {
      work.transform_spectrally(
          plain_rows<T>(job.entries, shape.matrix_row_stride, shape.matrix_category_stride, at.first),
          {exponentials, job.spectrum, job.is_complex, false},
          plain_rows<T>(tip_rows, shape.padded, 0, at.first), {}, at.count, true, job.order);
    });
  }

  /// For a short time it gives E - I, so that P(0) is exact and the small entries near it keep their digits.
  template <class Work>
  WEFT_INLINE void exponentiate(const Work& work, const matrix_job& job, double* out) const {
    const row_layout& shape = plan.shape;
    const int run = shape.exponential_run();
    double *const shifts = out, *const real = out + run, *const imaginary = real + run;
    const auto is_short = [&](int category) {
      return job.order == 0 && weft::abs(job.rates[category] * job.length) * job.radius <= 1;
    };
    bool has_short = false, has_long = false;
    for (int category = 0; category < shape.categories; ++category)
      (is_short(category) ? has_short : has_long) = true;

    each_eigenvalue(work, job, [&](int at, int category, const quad& a, const quad& b) {
      const quad time = quad::filled(job.rates[category] * job.length);
      quad::filled(is_short(category) ? 1 : 0).store(shifts + at);
      (a * time).store(real + at);
      // One sine serves both of a pair: it gives one of them the cosine of the half angle.
      const quad zero = quad::filled(0),
                 phase = where_less(b, zero, quad::filled(1.57079632679489661923), zero);
      if (job.is_complex) multiply_add(b * time, quad::filled(0.5), phase).store(imaginary + at);
    });
    if (run > shape.width()) {
      work.each_of(job.is_complex ? 3 : 2,
                   [&](int part) { quad::filled(0).store(out + index_t{part + 1} * run - piece); });
    }
    // Whole vectors, with no branch around a call.
    const int count = round_up(shape.width(), register_lanes<double>);
    if (!has_long) {
      work.each_of(count, [&](int at) { real[at] = weft::expm1(real[at]); });
    } else if (!has_short) {
      work.each_of(count, [&](int at) { real[at] = weft::exp(real[at]); });
    } else {
      work.each_of(count, [&](int at) {
        const double shifted = weft::expm1(shifts[at] * real[at]), whole = weft::exp(real[at]);
        real[at] = shifted + (1 - shifts[at]) * whole;
      });
    }
    if (job.is_complex) {
      work.each_of(count, [&](int at) { imaginary[at] = weft::sin(imaginary[at]); });
      rotate_pairs(work, job, out);
    }
    for (int order = 0; order < job.order; ++order) {
      each_eigenvalue(work, job, [&](int at, int category, const quad& a, const quad& b) {
        const quad rate = quad::filled(job.rates[category]), x = quad::load(real + at);
        const quad y = job.is_complex ? quad::load(imaginary + at) : quad::filled(0);
        (rate * (x * a - y * b)).store(real + at);
        if (job.is_complex) (rate * (x * b + y * a)).store(imaginary + at);
      });
    }
  }

  /// From a pair's e^(at) and the sine and cosine of bt / 2 to its e^((a ± ib)t).
  template <class Work>
  WEFT_INLINE void rotate_pairs(const Work& work, const matrix_job& job, double* out) const {
    const index_t run = plan.shape.exponential_run();
    double *const shifts = out, *const real = out + run, *const imaginary = real + run;
    each_eigenvalue(work, job, [&](int at, int /*category*/, const quad& /*a*/, const quad& b) {
      const quad zero = quad::filled(0), own = quad::load(imaginary + at), other = own.swapped<1>();
      const quad sine = where_less(b, zero, other, own), cosine = where_less(b, zero, zero - own, other);
      const quad power = quad::load(real + at), common = (sine + sine) * (power + quad::load(shifts + at));
      (power - common * sine).store(real + at);
      (common * cosine).store(imaginary + at);
    });
  }

  using quad = lanes<double, piece>;

  /// Calls `visit(place, category, real parts, imaginary parts)` for each piece.
  template <class Work, class Visit>
  WEFT_INLINE void each_eigenvalue(const Work& work, const matrix_job& job, const Visit& visit) const {
    const row_layout& shape = plan.shape;
    work.phase([&](int item) {
      each_share<Team, 1, piece, sweep::all_pieces>(
          item, {shape.categories, shape.padded}, 1, [&](auto mine) {
            mine.each_piece([&](int category, int column) {
              visit(category * shape.padded + column, category,
                    quad::load(job.spectrum + shape.start_of(row_layout::real_parts) + column),
                    job.is_complex ? quad::load(job.spectrum + shape.imaginary_parts() + column)
                                   : quad::filled(0));
            });
          });
    });
  }
};

/// For each job, category, row and column.
template <class T>
struct transpose_kernel {
  row_layout shape;
  const transpose_job* jobs;

  WEFT_FN void operator()(index_t job, index_t category, index_t row, index_t column) const {
    const index_t start = category * shape.matrix_category_stride, stride = shape.matrix_row_stride;
    static_cast<T*>(jobs[job].target)[start + row * stride + column] =
        static_cast<const T*>(jobs[job].source)[start + column * stride + row];
  }
};

}  // namespace weft::phylo
