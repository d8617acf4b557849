// A report as text, in pieces, so that each row can be shown as soon as it has run.
#pragma once

#include <string>

#include "bench/report.hpp"

namespace weft::bench {

std::string table_heading(const conditions& setting);
std::string table_line(const row& r);

/// Names the rows that regressed against the earlier run, and the threshold.
std::string comparison_summary(const report& results);

}  // namespace weft::bench
