// An engine's transition matrices, each dense or spectral.
#pragma once

#include "apps/phylo/engine/models.hpp"

namespace weft::phylo {

class matrix_store {
 public:
  matrix_store(const context& common, const model_store& models);

  void set(int matrix, const double* entries, double padding);
  double get(int matrix, double* entries);
  void update(std::span<const matrix_request> requests);
  void update_by_category(const int* models, std::span<const matrix_request> requests);

  /// Throws `range_error` unless it exists and has been written.
  void check(int matrix) const;
  stored_matrix operator[](int matrix) const {
    if (matrix == absent) return {};
    const matrix_buffer& buffer = matrices_[as_size(matrix)];
    if (buffer.parts == nullptr) return {buffer.entries.get()};
    return {buffer.exponentials.get(), buffer.parts->on_processor(), buffer.parts->is_complex};
  }
  /// Only after `prepare_transposes` with that matrix.
  stored_matrix transposed(int matrix) const;
  void prepare_transposes(std::span<const int> matrices);

  /// The length that `update` was given.
  double length_of(int matrix) const { return matrices_[as_size(matrix)].length; }

  /// Dense entries, from [category][from][to].
  memory stored(const double* entries, double padding) const;
  std::size_t dense_bytes() const;
  /// The entries as the messages of a tip's states.
  stored_rows rows_of(const void* entries) const {
    return {const_cast<void*>(entries), nullptr, common_.shape().matrix_row_stride,
            common_.shape().matrix_category_stride};
  }
  /// Runs the jobs. Of `rates`, they take the first `categories`.
  void form(const std::vector<matrix_job>& jobs, int categories) const;

 private:
  struct matrix_buffer {
    memory entries, transposed, exponentials;
    bool is_written = false, has_transpose = false;
    /// Set if the exponentials are in force, not the entries.
    std::shared_ptr<const spectrum> parts;
    std::shared_ptr<const parameter> rates;
    double length = 0;
    std::uint64_t call = 0;  ///< The last call that wrote it.
  };

  matrix_buffer& at(int matrix) {
    return matrices_[checked_index("matrix", matrix, common_.options().matrices)];
  }
  void check_targets(std::span<const matrix_request> requests);
  /// Calls `visit(buffer, request, order)` for the last request for each matrix.
  template <class Visit>
  void each_target(std::span<const matrix_request> requests, const Visit& visit);
  void* make_dense(matrix_buffer& buffer);

  const context& common_;
  const model_store& models_;
  std::vector<matrix_buffer> matrices_;
  std::vector<matrix_job> jobs_;
  std::uint64_t calls_ = 0;
};

}  // namespace weft::phylo
