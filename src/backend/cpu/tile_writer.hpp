#pragma once

#include "tile_evaluator.hpp"

namespace weft::inline WEFT_ABI::detail {

/// One thread's means to write the tiles of an assignment. If the plan streams, call `end_streaming` last.
class tile_writer {
 public:
  tile_writer(const cpu_function& function, const statement& work, const cpu_assignment_plan& plan,
              void* area)
      : work_(work),
        plan_(plan),
        copies_(function.loop == nullptr),
        evaluator_(work, work.count - 1, plan.tile, function, area),
        buffer_(is_buffered(function, work, plan) ? evaluator_.reserve(work.output().size)
                                                  : strided_block{}) {}

  static std::size_t room_for(const cpu_function& function, const statement& work,
                              const cpu_assignment_plan& plan) {
    return tile_evaluator::room_for(work, work.count - 1, plan.tile, function,
                                    is_buffered(function, work, plan) ? work.output().size : 0);
  }

  /// Where a computed tile lies on its way to the output. It has no data if tiles go straight there.
  strided_block buffer() const { return buffer_; }
  void take_from(int which, strided_block values) { evaluator_.take_from(which, values); }

  void write(const tile_cursor& at) {
    const operand& output = work_.output();
    if (buffer_.data == nullptr) return evaluator_.compute(at, at.block(output), output.size);
    if (plan_.streams && copies_ && plan_.tile.reaches(work_.operands[1]))
      return stream(at, at.block(work_.operands[1]));
    evaluator_.compute(at, buffer_, output.size);
    if (plan_.streams) return stream(at, buffer_);
    copy_block(at.block(output), buffer_, at.columns(), at.rows(), output.size);
  }

 private:
  static bool is_buffered(const cpu_function& function, const statement& work,
                          const cpu_assignment_plan& plan) {
    return plan.buffers || !(function.loop == nullptr || plan.tile.reaches(work.output()));
  }

  void stream(const tile_cursor& at, strided_block source) const {
    const strided_block target = at.block(work_.output());
    const index_t size = work_.output().size;
    const bool flat = plan_.tile.flat;
    const index_t row_bytes = at.columns() * size * (flat ? at.rows() : 1);
    for (index_t row = 0; row < (flat ? 1 : at.rows()); ++row) {
      stream_bytes(target.data + row * target.row_stride * size, source.data + row * source.row_stride * size,
                   row_bytes);
    }
  }

  const statement& work_;
  cpu_assignment_plan plan_;
  bool copies_;
  tile_evaluator evaluator_;
  strided_block buffer_;
};

}  // namespace weft::inline WEFT_ABI::detail
