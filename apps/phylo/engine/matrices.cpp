#include "apps/phylo/engine/matrices.hpp"

#include <algorithm>
#include <string>

namespace weft::phylo {
namespace {

matrix_job job_for(const spectrum& parts, const parameter& rates, double length, int order) {
  return {parts.on_processor(), rates.on_processor(), length, parts.radius, nullptr, nullptr, order,
          parts.is_complex};
}

/// Calls `visit(place among the stored entries, place in [category][from][to])`.
template <class Visit>
void each_entry(const row_layout& shape, const Visit& visit) {
  std::size_t plain = 0;
  for (index_t category = 0; category < shape.categories; ++category) {
    for (index_t from = 0; from < shape.states; ++from) {
      for (index_t to = 0; to < shape.states; ++to)
        visit(as_size(category * shape.matrix_category_stride + to * shape.matrix_row_stride + from),
              plain++);
    }
  }
}

index_t entry_count(const row_layout& shape) { return index_t{shape.matrix_rows()} * shape.width(); }

}  // namespace

matrix_store::matrix_store(const context& common, const model_store& models)
    : common_(common), models_(models), matrices_(as_size(common.options().matrices)) {}

std::size_t matrix_store::dense_bytes() const { return common_.bytes_of(entry_count(common_.shape())); }

memory matrix_store::stored(const double* entries, double padding) const {
  const row_layout& shape = common_.shape();
  std::vector<double> values(as_size(entry_count(shape)));
  each_entry(shape, [&](std::size_t place, std::size_t plain) { values[place] = entries[plain]; });
  for (index_t category = 0; category < shape.categories; ++category) {
    std::fill_n(values.begin() + category * shape.matrix_category_stride +
                    index_t{shape.padded} * shape.matrix_row_stride,
                shape.states, padding);
  }
  return common_.stored(values);
}

void matrix_store::set(int matrix, const double* entries, double padding) {
  matrix_buffer& buffer = at(matrix);
  buffer.entries = stored(entries, padding);
  make_dense(buffer);
}

double matrix_store::get(int matrix, double* entries) {
  const matrix_buffer& buffer = at(matrix);
  const row_layout& shape = common_.shape();
  memory dense = buffer.entries;
  if (buffer.parts != nullptr) {
    dense = common_.machine().allocate(dense_bytes());
    jobs_.assign(1, job_for(*buffer.parts, *buffer.rates, buffer.length, 0));
    jobs_[0].entries = dense.get();
    form(jobs_, shape.categories);
  }
  const std::vector<double> values = buffer.is_written ? common_.fetched(dense.get(), entry_count(shape))
                                                       : std::vector<double>(as_size(entry_count(shape)));
  each_entry(shape, [&](std::size_t place, std::size_t plain) { entries[plain] = values[place]; });
  return values[as_size(index_t{shape.padded} * shape.matrix_row_stride)];
}

void* matrix_store::make_dense(matrix_buffer& buffer) {
  if (buffer.entries == nullptr) buffer.entries = common_.machine().allocate(dense_bytes());
  buffer.parts.reset();
  buffer.rates.reset();
  buffer.is_written = true;
  buffer.has_transpose = false;
  return buffer.entries.get();
}

void matrix_store::check_targets(std::span<const matrix_request> requests) {
  for (const matrix_request& request : requests) {
    at(request.matrix);
    if (request.first_derivative != absent) at(request.first_derivative);
    if (request.second_derivative != absent) at(request.second_derivative);
  }
}

template <class Visit>
void matrix_store::each_target(std::span<const matrix_request> requests, const Visit& visit) {
  ++calls_;
  for (auto request = requests.rbegin(); request != requests.rend(); ++request) {
    const int targets[] = {request->matrix, request->first_derivative, request->second_derivative};
    for (int order = 2; order >= 0; --order) {
      if (targets[order] == absent) continue;
      matrix_buffer& buffer = matrices_[as_size(targets[order])];
      if (buffer.call == calls_) continue;
      buffer.call = calls_;
      buffer.length = request->length;
      visit(buffer, *request, order);
    }
  }
}

void matrix_store::update(std::span<const matrix_request> requests) {
  check_targets(requests);
  for (const matrix_request& request : requests) {
    models_.spectrum_of(request.model);
    models_.rates(request.rates);
  }
  const std::size_t exponential_bytes = as_size(common_.shape().exponential_run()) *
                                        (common_.options().allows_complex ? 3 : 2) * sizeof(double);
  jobs_.clear();
  each_target(requests, [&](matrix_buffer& buffer, const matrix_request& request, int order) {
    const auto& parts = models_.spectrum_of(request.model);
    const auto& rates = models_.rates(request.rates);
    matrix_job& job = jobs_.emplace_back(job_for(*parts, *rates, request.length, order));
    if (order > 0 || !common_.is_spectral()) {
      job.entries = make_dense(buffer);
      return;
    }
    if (buffer.exponentials == nullptr) buffer.exponentials = common_.machine().allocate(exponential_bytes);
    job.exponentials = elements_of<double>(buffer.exponentials);
    if (buffer.parts != parts) buffer.parts = parts;
    if (buffer.rates != rates) buffer.rates = rates;
    buffer.is_written = true;
  });
  form(jobs_, common_.shape().categories);
}

void matrix_store::update_by_category(const int* models, std::span<const matrix_request> requests) {
  const row_layout& shape = common_.shape();
  check_targets(requests);
  for (int category = 0; category < shape.categories; ++category) models_.spectrum_of(models[category]);
  jobs_.clear();
  each_target(requests, [&](matrix_buffer& buffer, const matrix_request& request, int order) {
    const void* const entries = make_dense(buffer);
    for (index_t category = 0; category < shape.categories; ++category) {
      jobs_.push_back(
          job_for(*models_.spectrum_of(models[category]), *models_.unit_rates(), request.length, order));
      jobs_.back().entries = common_.advanced(entries, category * shape.matrix_category_stride);
    }
  });
  form(jobs_, 1);
}

void matrix_store::form(const std::vector<matrix_job>& jobs, int categories) const {
  if (jobs.empty()) return;
  row_layout shape = common_.shape();
  shape.categories = categories;
  const bool all_dense =
      std::all_of(jobs.begin(), jobs.end(), [](const matrix_job& job) { return job.entries != nullptr; });
  const launch_plan plan =
      common_.plan(shape, {.is_spectral = true, .constants = 3 * shape.exponential_run()},
                   static_cast<int>(jobs.size()), shape.matrix_rows(), all_dense ? shape.matrix_rows() : 1);
  common_.machine().form_matrices(plan, common_.machine().stage(jobs), common_.tip_rows().data);
}

void matrix_store::check(int matrix) const {
  if (!matrices_[checked_index("matrix", matrix, common_.options().matrices)].is_written)
    throw range_error("phylo: matrix " + std::to_string(matrix) + " was never written");
}

stored_matrix matrix_store::transposed(int matrix) const {
  stored_matrix result = (*this)[matrix];
  result.is_transposed = true;
  if (result.entries != nullptr && result.spectrum == nullptr)
    result.entries = matrices_[as_size(matrix)].transposed.get();
  return result;
}

void matrix_store::prepare_transposes(std::span<const int> matrices) {
  for (const int matrix : matrices) {
    matrix_buffer& buffer = at(matrix);
    if (buffer.parts == nullptr && buffer.transposed == nullptr)
      buffer.transposed = common_.machine().allocate(dense_bytes());
  }
  std::vector<transpose_job> jobs;
  for (const int matrix : matrices) {
    matrix_buffer& buffer = at(matrix);
    if (buffer.parts != nullptr || buffer.has_transpose) continue;
    buffer.has_transpose = true;
    jobs.push_back({buffer.entries.get(), buffer.transposed.get()});
  }
  if (!jobs.empty())
    common_.machine().transpose(common_.shape(), common_.machine().stage(jobs),
                                static_cast<int>(jobs.size()));
}

}  // namespace weft::phylo
