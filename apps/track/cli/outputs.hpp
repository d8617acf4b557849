// The files that a command writes.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "apps/track/files/text_file.hpp"

namespace weft::track {

/// None takes its place before `commit`, and an interrupt leaves nothing of them. Only one may live at a
/// time.
class outputs {
 public:
  /// Throws if an input cannot be read. Empty paths are passed over.
  explicit outputs(std::vector<std::string> inputs);
  outputs(const outputs&) = delete;
  outputs& operator=(const outputs&) = delete;
  ~outputs();

  /// Throws if the path is that of an input or of another output, or cannot be written.
  output_file& add(const std::string& path);
  void commit();

 private:
  std::vector<std::string> inputs_, paths_;
  std::deque<output_file> files_;
};

}  // namespace weft::track
