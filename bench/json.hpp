// A report as JSON, and the times of an earlier one.
#pragma once

#include <map>
#include <string>

#include "bench/report.hpp"

namespace weft::bench {

std::string to_json(const report& results);

/// Seconds by row name, from a file that `to_json` wrote. Throws, naming the file and the cause, if it
/// is not such a file or was measured under other conditions.
std::map<std::string, double> read_earlier_times(const std::string& path, const conditions& now);

}  // namespace weft::bench
