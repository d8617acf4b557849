#include "bench/device/suite.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "bench/device/variant.hpp"

namespace weft::bench {
namespace {

struct target {
  std::string_view name;
  double microseconds;
  bool follows_copy = true;  // False where latency, not memory, sets the time.
};

// For one H100, in the order of the report. The first is that card's measured copy.
constexpr std::array<target, 18> targets{{
    {"copy", 708},
    {"triad", 1050},
    {"broadcast", 730},
    {"stencil7", 765},
    {"transpose", 770},
    {"permute6", 800},
    {"arakawa13", 2100},
    {"sum_all", 350},
    {"sum_inner", 345},
    {"sum_outer", 355},
    {"lse_inner", 350},
    {"lse_outer", 390},
    {"sum_short", 365},
    {"sum_axes", 355},
    {"var_outer", 365},
    {"sum_1000", 7, false},
    {"launch", 4.3, false},
    {"uploads", 60, false},
}};

auto find_target(std::string_view name) { return std::ranges::find(targets, name, &target::name); }

auto in_case(device_workload run, variant which) {
  return [=](sizes size) mutable {
    which.size = size;
    return run(which);
  };
}

}  // namespace

void add_row(std::vector<workload>& rows, const std::string& name, device_workload run) {
  rows.push_back({name, suite::device, in_case(run, {})});
}

void add_family(std::vector<workload>& rows, const std::string& name, int rank, device_workload run,
                std::initializer_list<other_type> types) {
  const auto add_neighbour = [&](const char* label, device_workload neighbour, variant which) {
    rows.push_back({name + "/" + label, suite::neighbours, in_case(neighbour, which), name});
  };
  add_row(rows, name, run);
  add_neighbour("odd", run, {.odd = true});
  add_neighbour("offset", run, {.misaligned = true});
  add_neighbour("reversed", run, {.reversed = true});
  if (rank > 1) add_neighbour("column_major", run, {.order = layout::column_major});
  for (const other_type& type : types) add_neighbour(type.label, type.run, {});
}

std::vector<workload> device_workloads() {
  std::vector<workload> rows;
  add_statements(rows);
  add_stencils(rows);
  add_reductions(rows);
  std::ranges::stable_sort(
      rows, {}, [](const workload& row) { return find_target(row.base.empty() ? row.name : row.base); });
  add_passes(rows);
  return rows;
}

std::optional<double> target_seconds(const std::string& name, double copy_seconds) {
  const auto found = find_target(name);
  if (found == targets.begin() || found == targets.end()) return std::nullopt;
  return found->microseconds * (found->follows_copy ? copy_seconds / targets[0].microseconds : 1e-6);
}

}  // namespace weft::bench
