// Runs chosen rows and prints their report.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "bench/workload.hpp"

namespace weft::bench {

struct run_options {
  bool quick = false;
  bool json = false;
  std::optional<std::string> compare = {};  ///< The path of an earlier run's JSON.
  std::optional<int> threads = {};          ///< By default, one for host rows and all for a CPU device.
};

/// Each row must come after the copy and base rows that it is held against. A wrong result does not
/// stop the other rows: the report is printed in full, and then wrong_result is thrown.
void run_and_print(const std::vector<workload>& rows, const run_options& options, std::ostream& out);

}  // namespace weft::bench
