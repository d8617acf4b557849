// Substitution models and their transition matrices.
#include <algorithm>

#include "apps/phylo/beagle/calls.hpp"

using namespace weft::phylo;
using namespace weft::phylo::beagle;

namespace {

void transpose(std::size_t states, const double* source, double* target) {
  for (std::size_t i = 0; i < states; ++i) {
    for (std::size_t j = 0; j < states; ++j) target[j * states + i] = source[i * states + j];
  }
}

std::size_t matrix_size(const engine_options& options) {
  return size_of(options.categories) * size_of(options.states) * size_of(options.states);
}

/// So that a bad index late in a list stops the call before anything is written.
void check_matrices(const engine& core, const int* matrices, int count) {
  for (const int matrix : list_of(matrices, count)) below(core.options().matrices, matrix);
}

/// Runs `combine(states, first, second, result)` in each category, on the host. A padding stands for the
/// sum of a row, and is combined as a matrix of one state.
template <class Combine>
int combine_matrices(int number, const int* firsts, const int* seconds, const int* results, int count,
                     const Combine& combine) {
  return with_instance(number, [&](beagle_instance& instance) {
    engine& core = *instance.core;
    for (const int* matrices : {firsts, seconds, results}) check_matrices(core, matrices, count);
    const std::size_t states = size_of(core.options().states), size = matrix_size(core.options());
    auto &first = instance.first_matrix, &second = instance.second_matrix, &result = instance.result_matrix;
    for (auto* matrix : {&first, &second, &result}) matrix->resize(size);
    for (int i = 0; i < count; ++i) {
      const double first_padding = core.get_matrix(firsts[i], first.data());
      const double second_padding = core.get_matrix(seconds[i], second.data());
      for (std::size_t at = 0; at < size; at += states * states)
        combine(states, &first[at], &second[at], &result[at]);
      double padding = 0;
      combine(1, &first_padding, &second_padding, &padding);
      core.set_matrix(results[i], result.data(), padding);
    }
  });
}

/// With model 0 and rates 0.
std::span<matrix_request> matrix_requests(beagle_instance& instance, const int* matrices,
                                          const int* first_derivatives, const int* second_derivatives,
                                          const double* lengths, int count) {
  auto& requests = instance.matrix_requests;
  requests.resize(length_of(count, matrices, lengths));
  for (std::size_t i = 0; i < requests.size(); ++i) {
    requests[i] = {lengths[i], given(matrices[i]), index_or_absent(first_derivatives, i),
                   index_or_absent(second_derivatives, i)};
  }
  return requests;
}

}  // namespace

int beagleSetEigenDecomposition(int instance, int model, const double* vectors, const double* inverse,
                                const double* values) {
  return with_instance(instance, [&](beagle_instance& self) {
    require(vectors && inverse && values);
    const engine_options& options = self.core->options();
    const std::size_t states = size_of(options.states);
    decomposition& parts = self.parts;
    parts.vectors.assign(vectors, vectors + states * states);
    parts.inverse.assign(inverse, inverse + states * states);
    if (self.is_inverse_transposed) transpose(states, inverse, parts.inverse.data());
    parts.real.assign(values, values + states);
    if (options.allows_complex) parts.imaginary.assign(values + states, values + 2 * states);
    self.core->set_decomposition(model, parts);
  });
}

int beagleSetStateFrequencies(int instance, int index, const double* frequencies) {
  return with_engine(instance, [&](engine& core) { core.set_frequencies(index, not_null(frequencies)); });
}

int beagleSetCategoryWeights(int instance, int index, const double* weights) {
  return with_engine(instance, [&](engine& core) { core.set_category_weights(index, not_null(weights)); });
}

int beagleSetCategoryRates(int instance, const double* rates) {
  return beagleSetCategoryRatesWithIndex(instance, 0, rates);
}

int beagleSetCategoryRatesWithIndex(int instance, int index, const double* rates) {
  return with_engine(instance, [&](engine& core) { core.set_category_rates(index, not_null(rates)); });
}

int beagleSetTransitionMatrix(int instance, int matrix, const double* entries, double padding) {
  return beagleSetTransitionMatrices(instance, &matrix, entries, &padding, 1);
}

int beagleSetDifferentialMatrix(int instance, int matrix, const double* entries) {
  return beagleSetTransitionMatrix(instance, matrix, entries, 0);
}

int beagleSetTransitionMatrices(int instance, const int* matrices, const double* entries,
                                const double* paddings, int count) {
  return with_engine(instance, [&](engine& core) {
    check_matrices(core, matrices, count);
    const std::size_t length = length_of(count, entries, paddings), size = matrix_size(core.options());
    for (std::size_t i = 0; i < length; ++i) core.set_matrix(matrices[i], entries + i * size, paddings[i]);
  });
}

int beagleGetTransitionMatrix(int instance, int matrix, double* entries) {
  return with_engine(instance, [&](engine& core) { core.get_matrix(matrix, not_null(entries)); });
}

int beagleUpdateTransitionMatrices(int instance, int model, const int* matrices, const int* first_derivatives,
                                   const int* second_derivatives, const double* lengths, int count) {
  return with_instance(instance, [&](beagle_instance& self) {
    const std::span requests =
        matrix_requests(self, matrices, first_derivatives, second_derivatives, lengths, count);
    for (matrix_request& request : requests) request.model = model;
    self.core->update_matrices(requests);
  });
}

int beagleUpdateTransitionMatricesWithMultipleModels(int instance, const int* models, const int* rates,
                                                     const int* matrices, const int* first_derivatives,
                                                     const int* second_derivatives, const double* lengths,
                                                     int count) {
  return with_instance(instance, [&](beagle_instance& self) {
    const std::size_t length = length_of(count, models, rates);
    const std::span requests =
        matrix_requests(self, matrices, first_derivatives, second_derivatives, lengths, count);
    for (std::size_t i = 0; i < length; ++i) {
      requests[i].model = models[i];
      requests[i].rates = rates[i];
    }
    self.core->update_matrices(requests);
  });
}

int beagleUpdateTransitionMatricesWithModelCategories(int instance, int* models, const int* matrices,
                                                      const int* first_derivatives,
                                                      const int* second_derivatives, const double* lengths,
                                                      int count) {
  return with_instance(instance, [&](beagle_instance& self) {
    self.core->update_matrices_by_category(
        not_null(models),
        matrix_requests(self, matrices, first_derivatives, second_derivatives, lengths, count));
  });
}

int beagleConvolveTransitionMatrices(int instance, const int* firsts, const int* seconds, const int* results,
                                     int count) {
  const auto multiply = [](std::size_t states, const double* first, const double* second, double* result) {
    std::fill_n(result, states * states, 0.0);
    for (std::size_t i = 0; i < states; ++i) {
      for (std::size_t k = 0; k < states; ++k) {
        const double factor = first[i * states + k];
        for (std::size_t j = 0; j < states; ++j) result[i * states + j] += factor * second[k * states + j];
      }
    }
  };
  return combine_matrices(instance, firsts, seconds, results, count, multiply);
}

int beagleAddTransitionMatrices(int instance, const int* firsts, const int* seconds, const int* results,
                                int count) {
  const auto add = [](std::size_t states, const double* first, const double* second, double* result) {
    for (std::size_t i = 0; i < states * states; ++i) result[i] = first[i] + second[i];
  };
  return combine_matrices(instance, firsts, seconds, results, count, add);
}

int beagleTransposeTransitionMatrices(int instance, const int* sources, const int* results, int count) {
  const auto transpose_first = [](std::size_t states, const double* first, const double*, double* result) {
    transpose(states, first, result);
  };
  return combine_matrices(instance, sources, sources, results, count, transpose_first);
}
