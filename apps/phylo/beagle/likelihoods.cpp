// Likelihoods at a root or an edge, and their derivatives.
#include <cmath>

#include "apps/phylo/beagle/calls.hpp"

using namespace weft::phylo;
using namespace weft::phylo::beagle;

namespace {

void write_if_wanted(double* target, std::size_t i, double value) {
  if (target) target[i] = value;
}

/// Index arrays of [term][partition]. At the root, the last four are null.
struct term_arrays {
  const int *parents, *weights, *frequencies, *cumulatives;
  const int *children = nullptr, *matrices = nullptr, *first_derivatives = nullptr,
            *second_derivatives = nullptr;

  likelihood_term operator[](std::size_t i) const {
    return {parents[i],
            weights[i],
            frequencies[i],
            index_or_absent(cumulatives, i),
            children ? given(children[i]) : absent,
            matrices ? given(matrices[i]) : absent,
            index_or_absent(first_derivatives, i),
            index_or_absent(second_derivatives, i)};
  }
};

/// Each may be null.
struct sum_outputs {
  double *value = nullptr, *first_derivative = nullptr, *second_derivative = nullptr;

  /// A derivative that was not asked for leaves its pointer unread.
  void write(std::size_t i, const likelihood_sums& sums, const term_arrays& asked) const {
    write_if_wanted(value, i, sums.value);
    if (asked.first_derivatives) write_if_wanted(first_derivative, i, sums.first_derivative);
    if (asked.second_derivatives) write_if_wanted(second_derivative, i, sums.second_derivative);
  }
};

constexpr int all_patterns[] = {absent};

std::span<const int> partition_list(const int* partitions, int count) {
  const std::span list = list_of(partitions, count);
  for (const int partition : list) given(partition);
  return list;
}

void compute_likelihoods(beagle_instance& instance, const term_arrays& arrays, int count,
                         std::span<const int> partitions, const sum_outputs& total,
                         const sum_outputs& by_partition = {}) {
  require(count > 0 && total.value);
  require(partitions.empty() || (arrays.parents && arrays.weights && arrays.frequencies));
  const std::size_t term_count = size_of(count);
  instance.terms.resize(partitions.size() * term_count);
  instance.likelihood_requests.resize(partitions.size());
  instance.sums.resize(partitions.size());
  for (std::size_t p = 0; p < partitions.size(); ++p) {
    const std::span terms = std::span(instance.terms).subspan(p * term_count, term_count);
    for (std::size_t t = 0; t < term_count; ++t) terms[t] = arrays[t * partitions.size() + p];
    instance.likelihood_requests[p] = {terms, partitions[p]};
  }
  instance.core->likelihoods(instance.likelihood_requests, instance.sums.data());

  likelihood_sums all;
  for (std::size_t p = 0; p < partitions.size(); ++p) {
    const likelihood_sums& part = instance.sums[p];
    by_partition.write(p, part, arrays);
    all.value += part.value;
    all.first_derivative += part.first_derivative;
    all.second_derivative += part.second_derivative;
  }
  total.write(0, all, arrays);
  instance.last_sums = all;
  if (std::isnan(all.value)) throw likelihood_is_nan();
}

const likelihood_sums& last_sums(const beagle_instance& instance) {
  if (!instance.last_sums) throw range_error("no likelihood has been computed");
  return *instance.last_sums;
}

}  // namespace

int beagleCalculateRootLogLikelihoods(int instance, const int* buffers, const int* weights,
                                      const int* frequencies, const int* cumulatives, int count,
                                      double* sum) {
  return with_instance(instance, [&](beagle_instance& self) {
    compute_likelihoods(self, {buffers, weights, frequencies, cumulatives}, count, all_patterns, {sum});
  });
}

int beagleCalculateRootLogLikelihoodsByPartition(int instance, const int* buffers, const int* weights,
                                                 const int* frequencies, const int* cumulatives,
                                                 const int* partitions, int partition_count, int count,
                                                 double* by_partition, double* sum) {
  return with_instance(instance, [&](beagle_instance& self) {
    compute_likelihoods(self, {buffers, weights, frequencies, cumulatives}, count,
                        partition_list(partitions, partition_count), {sum}, {by_partition});
  });
}

int beagleCalculateEdgeLogLikelihoods(int instance, const int* parents, const int* children,
                                      const int* matrices, const int* first_derivatives,
                                      const int* second_derivatives, const int* weights,
                                      const int* frequencies, const int* cumulatives, int count, double* sum,
                                      double* first_sum, double* second_sum) {
  return with_instance(instance, [&](beagle_instance& self) {
    const term_arrays arrays{parents,
                             weights,
                             frequencies,
                             cumulatives,
                             not_null(children),
                             not_null(matrices),
                             first_derivatives,
                             second_derivatives};
    compute_likelihoods(self, arrays, count, all_patterns, {sum, first_sum, second_sum});
  });
}

int beagleCalculateEdgeLogLikelihoodsByPartition(
    int instance, const int* parents, const int* children, const int* matrices, const int* first_derivatives,
    const int* second_derivatives, const int* weights, const int* frequencies, const int* cumulatives,
    const int* partitions, int partition_count, int count, double* by_partition, double* sum,
    double* first_by_partition, double* first_sum, double* second_by_partition, double* second_sum) {
  return with_instance(instance, [&](beagle_instance& self) {
    const term_arrays arrays{parents,
                             weights,
                             frequencies,
                             cumulatives,
                             not_null(children),
                             not_null(matrices),
                             first_derivatives,
                             second_derivatives};
    compute_likelihoods(self, arrays, count, partition_list(partitions, partition_count),
                        {sum, first_sum, second_sum},
                        {by_partition, first_by_partition, second_by_partition});
  });
}

int beagleGetLogLikelihood(int instance, double* sum) {
  return with_instance(instance, [&](beagle_instance& self) {
    *not_null(sum) = last_sums(self).value;
    if (std::isnan(*sum)) throw likelihood_is_nan();
  });
}

int beagleGetDerivatives(int instance, double* first_sum, double* second_sum) {
  return with_instance(instance, [&](beagle_instance& self) {
    *not_null(first_sum) = last_sums(self).first_derivative;
    write_if_wanted(second_sum, 0, last_sums(self).second_derivative);
  });
}

int beagleGetSiteLogLikelihoods(int instance, double* values) {
  return with_engine(instance, [&](engine& core) { core.get_site_values(0, not_null(values)); });
}

int beagleGetSiteDerivatives(int instance, double* firsts, double* seconds) {
  return with_engine(instance, [&](engine& core) {
    core.get_site_values(1, not_null(firsts));
    if (seconds) core.get_site_values(2, seconds);
  });
}

int beagleCalculateEdgeDerivatives(int instance, const int* posts, const int* pres, const int* matrices,
                                   const int* weights, int count, double* sites, double* sums,
                                   double* sums_of_squares) {
  return with_instance(instance, [&](beagle_instance& self) {
    self.edges.resize(length_of(count, posts, pres, matrices, weights));
    for (std::size_t i = 0; i < self.edges.size(); ++i)
      self.edges[i] = {posts[i], pres[i], given(matrices[i])};
    if (count > 0) self.core->edge_derivatives(self.edges, weights[0], sites, sums, sums_of_squares);
  });
}

int beagleCalculateCrossProductDerivative(int instance, const int* posts, const int* pres, const int* rates,
                                          const int* weights, const double* lengths, int count, double* sums,
                                          double*) {
  return with_instance(instance, [&](beagle_instance& self) {
    self.edges.resize(length_of(count, posts, pres, rates, weights, lengths, sums));
    for (std::size_t i = 0; i < self.edges.size(); ++i)
      self.edges[i] = {posts[i], pres[i], absent, lengths[i]};
    if (count > 0) self.core->cross_products(self.edges, rates[0], weights[0], sums);
  });
}

int beagleCalculateEdgeDerivative(int instance, const int*, const int*, int, const int*, const int*, int, int,
                                  int, const int*, int, double*, double*) {
  return instances.find(instance) ? BEAGLE_ERROR_NO_IMPLEMENTATION : BEAGLE_ERROR_UNINITIALIZED_INSTANCE;
}
