// Sources: apps/common/text.cpp apps/pic/output/energy_history.cpp apps/pic/output/files.cpp
#include "apps/pic/output/energy_history.hpp"

#include <cstdlib>

#include "tests/fuzz/entry.hpp"

namespace weft::pic {
namespace {

void fuzz_energy_history(std::string_view bytes) {
  const std::string columns = "step,time,total";
  const std::string kept = energy_rows_before(fuzz::file_with(bytes), columns, 20);
  for (std::size_t at = 0; at < kept.size(); at = kept.find('\n', at) + 1)
    fuzz::require(std::strtod(kept.substr(at, 40).c_str(), nullptr) < 20, "only earlier steps are kept");
  fuzz::require(energy_rows_before(fuzz::file_with(columns + '\n' + kept), columns, 20) == kept,
                "a second restart keeps the same rows");
}

const bool has_energy_history = fuzz::add_entry("energy_history", fuzz_energy_history);

}  // namespace
}  // namespace weft::pic
