#include "apps/phylo/engine/models.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace weft::phylo {
namespace {

template <class List>
auto& slot_of(List& list, const char* what, int index) {
  return list[checked_index(what, index, static_cast<int>(list.size()))];
}

template <class List>
const auto& filled_slot_of(const List& list, const char* what, int index) {
  const auto& slot = slot_of(list, what, index);
  if (slot == nullptr)
    throw range_error("phylo: " + std::string(what) + " " + std::to_string(index) + " was never set");
  return slot;
}

/// Gives a parameter those values, in its old memory if nothing else needs that.
template <class Parameter>
void replace(const context& common, std::shared_ptr<Parameter>& slot, std::vector<double>&& values) {
  if (slot != nullptr && slot.use_count() == 1 && slot->values.size() == values.size()) {
    common.machine().write(slot->copy, values.data(), values.size() * sizeof(double));
  } else {
    auto made = std::make_shared<Parameter>();
    made->copy = common.copy_of<double>(values);
    slot = std::move(made);
  }
  slot->values = std::move(values);
}

/// The eigenvalues in the order in which they are stored: the complex pairs, and then the real ones.
std::vector<std::size_t> pairs_first(const decomposition& parts) {
  std::vector<std::size_t> order, singles;
  for (std::size_t state = 0; state < parts.real.size(); ++state) {
    if (parts.imaginary.empty() || parts.imaginary[state] == 0) {
      singles.push_back(state);
      continue;
    }
    if (state + 1 == parts.real.size())
      throw range_error("phylo: the last eigenvalue is complex, and has no partner");
    order.push_back(state);
    order.push_back(++state);
  }
  order.insert(order.end(), singles.begin(), singles.end());
  return order;
}

std::vector<double> laid_out(const row_layout& shape, const decomposition& parts, bool is_complex) {
  const auto states = as_size(shape.states), padded = as_size(shape.padded);
  const std::vector<std::size_t> order = pairs_first(parts);
  std::vector<double> values(as_size(shape.imaginary_parts() + (is_complex ? shape.padded : 0)));
  const auto table = [&](row_layout::table which) { return values.data() + shape.start_of(which); };
  double *const real = table(row_layout::real_parts), *const imaginary = real + padded;
  for (std::size_t k = 0; k < states; ++k) {
    for (std::size_t state = 0; state < states; ++state) {
      const std::size_t along = k * padded + state, across = state * padded + k;
      table(row_layout::vectors)[across] = table(row_layout::vectors_transposed)[along] =
          parts.vectors[state * states + order[k]];
      table(row_layout::inverse)[along] = table(row_layout::inverse_transposed)[across] =
          parts.inverse[order[k] * states + state];
    }
    const bool ends_pair = is_complex && k % 2 == 1 && imaginary[k - 1] != 0;
    real[k] = ends_pair ? real[k - 1] : parts.real[order[k]];
    if (is_complex) imaginary[k] = ends_pair ? -imaginary[k - 1] : parts.imaginary[order[k]];
  }
  return values;
}

}  // namespace

model_store::model_store(const context& common)
    : common_(common),
      spectra_(as_size(common.options().models)),
      frequencies_(spectra_.size()),
      weights_(spectra_.size()) {
  replace(common, unit_rates_, std::vector<double>(as_size(common.shape().categories), 1));
  rates_.assign(spectra_.size(), unit_rates_);
}

void model_store::set_decomposition(int model, const decomposition& parts) {
  std::shared_ptr<spectrum>& slot = slot_of(spectra_, "decomposition", model);
  const row_layout& shape = common_.shape();
  const auto states = as_size(shape.states);
  if (parts.vectors.size() != states * states || parts.inverse.size() != states * states ||
      parts.real.size() != states || (!parts.imaginary.empty() && parts.imaginary.size() != states)) {
    throw range_error("phylo: the decomposition is not of " + std::to_string(states) + " states");
  }
  const bool is_complex =
      std::any_of(parts.imaginary.begin(), parts.imaginary.end(), [](double b) { return b != 0; });
  if (is_complex && !common_.options().allows_complex)
    throw range_error("phylo: this engine takes real eigenvalues only");

  replace(common_, slot, laid_out(shape, parts, is_complex));
  slot->is_complex = is_complex;
  slot->radius = 0;
  for (std::size_t state = 0; state < states; ++state)
    slot->radius = std::max(slot->radius, is_complex ? std::hypot(parts.real[state], parts.imaginary[state])
                                                     : std::abs(parts.real[state]));
}

void model_store::set(std::shared_ptr<parameter>& slot, const double* values, int count, int padded) {
  // Callers set these before every evaluation, mostly to what they were.
  if (slot != nullptr && std::equal(values, values + count, slot->values.begin())) return;
  std::vector<double> copy(as_size(padded));
  std::copy_n(values, count, copy.begin());
  replace(common_, slot, std::move(copy));
}

void model_store::set_frequencies(int index, const double* frequencies) {
  set(slot_of(frequencies_, "set of frequencies", index), frequencies, common_.shape().states,
      common_.shape().padded);
}

void model_store::set_weights(int index, const double* weights) {
  set(slot_of(weights_, "set of weights", index), weights, common_.shape().categories,
      common_.shape().categories);
}

void model_store::set_rates(int index, const double* rates) {
  set(slot_of(rates_, "set of rates", index), rates, common_.shape().categories, common_.shape().categories);
}

const std::shared_ptr<spectrum>& model_store::spectrum_of(int model) const {
  return filled_slot_of(spectra_, "decomposition", model);
}

const parameter& model_store::frequencies(int index) const {
  return *filled_slot_of(frequencies_, "set of frequencies", index);
}

const parameter& model_store::weights(int index) const {
  return *filled_slot_of(weights_, "set of weights", index);
}

const std::shared_ptr<parameter>& model_store::rates(int index) const {
  return slot_of(rates_, "set of rates", index);
}

}  // namespace weft::phylo
