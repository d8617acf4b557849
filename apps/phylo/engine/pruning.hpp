// Lists of operations on partials and scale factors, turned into launches.
#pragma once

#include "apps/phylo/engine/buffers.hpp"
#include "apps/phylo/engine/matrices.hpp"

namespace weft::phylo {

/// An operation in which a matrix, or the right child, may be absent, and whose product may be transformed.
struct pruning_step : operation {
  stored_matrix outer;
};

/// matrix × source, for a job of `rows` rows. Inline, since copying a result that was just written field by
/// field stalls a CPU for longer than a small job takes.
inline message message_of(const context& common, const matrix_store& matrices, const block_partials& source,
                          const stored_matrix& matrix, int rows) {
  if (matrix.entries == nullptr) return {source.rows, {}, 0, false};
  if (source.is_tip_states && matrix.spectrum == nullptr) {
    stored_rows table = matrices.rows_of(matrix.entries);
    table.class_of = source.rows.class_of;
    return {table, {}, 0, false};
  }
  // A table saves a product for each repeat, and costs about two states' worth for each row.
  const int own_rows = source.classes != nullptr ? source.classes->count : rows;
  const bool is_worth_a_table = index_t{rows - own_rows} * common.shape().padded > index_t{rows} * 2;
  return {source.rows, matrix, is_worth_a_table ? own_rows : 0, source.is_tip_states};
}

/// Puts first the one that is only looked up, since it then needs no pass of its own.
template <class Job>
void put_lookup_first(Job& job, const message& left, const message& right) {
  const bool swaps = right.matrix.entries == nullptr || right.table_rows > 0;
  (swaps ? job.right : job.left) = left;
  (swaps ? job.left : job.right) = right;
}

class pruner {
 public:
  pruner(const context& common, matrix_store& matrices, buffer_store& buffers)
      : common_(common), matrices_(matrices), buffers_(buffers), pending_(buffers.blocks().size()) {}

  void post_order(std::span<const operation> operations);
  void pre_order(std::span<const operation> operations);

  /// Gathers a step without checking it. Steps take effect in order, by `finish` at the latest.
  void add(pruning_step step);
  void finish();

  void accumulate_scales(int cumulative, std::span<const int> sources, int sign, int partition);
  void reset_scales(int cumulative, int partition);
  void copy_scales(int target, int source);

 private:
  /// The scale buffers of a block that are still to be added to one other.
  struct pending_sum {
    int cumulative = absent;
    std::vector<int> sources;
  };

  void check(std::span<const operation> operations, bool is_pre_order);
  void add(block& owner, const pruning_step& step);
  bool must_wait(const block& owner, const pruning_step& step) const;
  shared_classes classes_of(block& owner, const pruning_step& step) const;
  /// Marks it as read, and gives the gathered job that writes it, or -1.
  int read(last_use& use) const;
  void add_scale_job(block& owner, int cumulative, std::span<const int> sources, int sign);
  void run_scale_jobs();
  void discard();

  const context& common_;
  matrix_store& matrices_;
  buffer_store& buffers_;

  std::uint64_t batch_ = 1;
  std::vector<partials_job> jobs_;
  schedule order_;
  int table_rows_ = 0;
  std::vector<pending_sum> pending_;
  std::vector<scale_job> scale_jobs_;
  std::vector<stored_scales> scale_sources_;
  std::vector<block_scales> replaced_;  ///< What those jobs read, and their buffers no longer hold.
  std::vector<std::uint64_t> written_in_check_;
};

}  // namespace weft::phylo
