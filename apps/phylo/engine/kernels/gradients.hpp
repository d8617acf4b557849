// The reverse sweep over a tree, and the way from its products to the gradient of the rate matrix.
#pragma once

#include "apps/phylo/engine/kernels/tile_work.hpp"

namespace weft::phylo {

template <class T, class Team>
struct branch_kernel {
  launch_plan plan;
  const branch_job* jobs;
  const int* first_jobs;

  template <class Group>
  WEFT_FN void operator()(const Group& group) const {
    const tile_work<T, Team, Group> work(group, plan);
    for (int at = first_jobs[work.task()]; at >= 0; at = jobs[at].next) run(group, work, jobs[at]);
  }

  template <class Group, class Work>
  WEFT_INLINE void run(const Group& group, const Work& work, const branch_job& job) const {
    const message sibling = work.tabulated(job.sibling, 1);
    const bool is_merged = Team::is_alone && job.class_of != nullptr;
    if constexpr (Team::is_alone) {
      if (is_merged) merge_classes(work, job, sibling);
    }
    auto derivative = per_item<double>(group);
    work.each_tile(job.rows, [&](const tile_span& at) {
      rows<T> top = is_merged
                        ? work.table(0, at.first)
                        : work.template receive<true>(work.tile(0), sibling, work.by_row(job.above, at), at);
      if (job.derivative != nullptr) {
        rows<T> slope = work.receive(work.tile(2), job.own, {}, at);
        if (job.rates.entries != nullptr) {
          work.transform(work.tile(1), job.rates, slope, {}, at.count);
          slope = work.tile(1);
        }
        double* const values = work.row_values(0);
        work.template fold_rows<folding::dot_of_two>(at.count, top, slope, slope,
                                                     [&](int row, double value) { values[row] = value; });
        work.add_up(derivative, at.count, [&](int row) { return values[row]; });
      }
      if (job.divisors.values != nullptr) {
        work.divide(work.tile(0), top, job.divisors, at);
        top = work.tile(0);
      }
      if (job.adjoint.data != nullptr) {
        if (job.transposed.entries != nullptr) {
          work.transform(work.by_row(job.adjoint, at), job.transposed, top, {}, at.count);
        } else {
          work.copy(work.by_row(job.adjoint, at), top, at.count);
        }
      }
      if (job.products != nullptr) add_products(work, job, top, at);
    });
    if (job.derivative != nullptr) work.store_total(job.derivative + work.slot(), derivative);
  }

  /// Sums `top` over the patterns that are equal below the branch, into the first table.
  template <class Work>
  WEFT_INLINE void merge_classes(const Work& work, const branch_job& job, const message& sibling) const {
    rows<T> sums = work.table(0);
    __builtin_memset(sums.data, 0,
                     sizeof(T) * static_cast<std::size_t>(index_t{job.rows.count} * sums.row_stride));
    sums.class_of = job.class_of;
    sums.first_pattern = job.above_rows.first_pattern;
    work.each_tile(job.above_rows, [&](const tile_span& at) {
      sums.first = at.first;
      const rows<T> beside = work.receive(work.tile(0), sibling, {}, at), above = work.by_row(job.above, at);
      combine<Team, combination::added_product>(0, plan.shape, at.count, sums, above, beside);
    });
  }

  template <class Work>
  WEFT_INLINE void add_products(const Work& work, const branch_job& job, const rows<T>& top,
                                const tile_span& at) const {
    const row_layout& shape = plan.shape;
    double* const out = job.products + work.slot() * job.product_stride;
    const bool adds = at.first >= plan.groups * plan.local.tile_rows;
    const rows<T> below = work.join(work.tile(1), work.tile(1), job.left, job.right, at);
    if constexpr (Team::has_spectral) {
      if (const double* const spectrum = job.transposed.spectrum) {
        const rows<double> u = work.double_tile(0), v = work.double_tile(1);
        work.change_basis(u, top, spectrum, row_layout::vectors, at.count);
        work.change_basis(v, below, spectrum, row_layout::inverse_transposed, at.count);
        return work.phase([&](int item) { outer_products<Team>(item, shape, at.count, out, v, u, adds); });
      }
    }
    work.copy(work.tile(1), below, at.count);
    work.phase([&](int item) { outer_products<Team>(item, shape, at.count, out, work.tile(1), top, adds); });
  }
};

/// out = left × right, for each branch and category.
template <class Team>
struct square_product_kernel {
  launch_plan plan;
  square_stack out, left, right;

  template <class Group>
  WEFT_FN void operator()(const Group& group) const {
    const tile_work<double, Team, Group> work(group, plan);
    const auto of = [&](const square_stack& stack, int first) {
      return plain_rows<double>(stack.data + work.task() * stack.branch_stride, plan.shape.padded,
                                stack.category_stride, first);
    };
    work.each_tile({nullptr, plan.shape.padded}, [&](const tile_span& at) {
      group.each_item([&](int item) {
        multiply<Team>(item, plan.shape, at.count, of(out, at.first), of(left, at.first), of(right, 0),
                       rows<double>{});
      });
    });
  }
};

/// For each chunk of branches, row, and piece of the row.
struct contraction_kernel {
  using quad = lanes<double, piece>;

  /// F = (e^(xτ) - e^(yτ)) / (x - y) for one y and a piece of x, summed with weights.
  template <bool IsComplex>
  class divided_difference {
   public:
    WEFT_INLINE divided_difference(const quad& real_gap, const quad& imaginary_gap)
        : squared_(real_gap * real_gap + imaginary_gap * imaginary_gap) {
      const quad zero = quad::filled(0), norm = where_less(zero, squared_, squared_, quad::filled(1));
      real_ = real_gap / norm;
      imaginary_ = (zero - imaginary_gap) / norm;
    }

    /// Where |x - y| τ is under 1e-5, the mean of the two exponentials is as good as their difference is
    /// above.
    WEFT_INLINE void add(const quad& weight, double time, const quad& x_real, const quad& x_imaginary,
                         double y_real, double y_imaginary) {
      const quad size = squared_ * quad::filled(time * time), limit = quad::filled(1e-10);
      const quad half = quad::filled(time / 2), p = quad::filled(y_real), a = x_real - p;
      if constexpr (IsComplex) {
        const quad q = quad::filled(y_imaginary), b = x_imaginary - q;
        sums_[0] = multiply_add(
            weight, where_less(size, limit, (x_real + p) * half, a * real_ - b * imaginary_), sums_[0]);
        sums_[1] = multiply_add(
            weight, where_less(size, limit, (x_imaginary + q) * half, a * imaginary_ + b * real_), sums_[1]);
      } else {
        sums_[0] = multiply_add(weight, where_less(size, limit, (x_real + p) * half, a * real_), sums_[0]);
      }
    }

    WEFT_INLINE void store(double* out, index_t stride) const {
      sums_[0].store(out);
      if constexpr (IsComplex) sums_[1].store(out + stride);
    }

   private:
    quad squared_, real_, imaginary_;
    quad sums_[2] = {quad::filled(0), quad::filled(0)};
  };

  row_layout shape;
  contraction job;

  WEFT_FN void operator()(index_t chunk, index_t row, index_t which_piece) const {
    job.is_complex ? run<true>(chunk, row, which_piece * piece) : run<false>(chunk, row, which_piece * piece);
  }

  /// A complex spectrum needs F for the row's eigenvalue and for its conjugate.
  template <bool IsComplex>
  WEFT_INLINE void run(index_t chunk, index_t row, index_t column) const {
    const index_t padded = shape.padded, square = padded * padded, run_length = shape.exponential_run();
    const auto piece_at = [&](const double* values) {
      return IsComplex ? quad::load(values + column) : quad::filled(0);
    };
    const double *const real = job.spectrum + shape.start_of(row_layout::real_parts), *const imaginary =
                                                                                          real + padded;
    const quad gap = quad::load(real + column) - quad::filled(real[row]),
               own = quad::filled(IsComplex ? imaginary[row] : 0);
    divided_difference<IsComplex> plain(gap, piece_at(imaginary) - own),
        conjugate(gap, piece_at(imaginary) + own);

    const index_t end = (chunk + 1) * branches_per_chunk;
    for (index_t branch = chunk * branches_per_chunk; branch < end && branch < job.branch_count; ++branch) {
      for (index_t category = 0; category < shape.categories; ++category) {
        const double time = job.rates[category] * job.branches[branch].length;
        const double* const powers = job.branches[branch].exponentials + run_length + category * padded;
        const quad weight = quad::load(job.products.data + branch * job.products.branch_stride +
                                       category * square + row * padded + column);
        const quad x_real = quad::load(powers + column), x_imaginary = piece_at(powers + run_length);
        const double y_imaginary = IsComplex ? powers[run_length + row] : 0;
        plain.add(weight, time, x_real, x_imaginary, powers[row], y_imaginary);
        if constexpr (IsComplex) conjugate.add(weight, time, x_real, x_imaginary, powers[row], -y_imaginary);
      }
    }
    double* const out = job.sums + chunk * (IsComplex ? 4 : 1) * square + row * padded + column;
    plain.store(out, square);
    if constexpr (IsComplex) conjugate.store(out + 2 * square, square);
  }
};

}  // namespace weft::phylo
