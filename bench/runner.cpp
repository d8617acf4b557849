#include "bench/runner.hpp"

#include <omp.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <ostream>
#include <stdexcept>
#include <system_error>

#include <weft/runtime/device.hpp>

#include "bench/device/suite.hpp"
#include "bench/json.hpp"
#include "bench/report.hpp"
#include "bench/table.hpp"

namespace weft::bench {
namespace {

// The largest row holds 4 GB at full size; the rest is room for the memory pool.
constexpr std::size_t memory_for_full_size = 7'000'000'000;

// Sets the threads of both weft and the hand loops, for one scope.
class thread_scope {
 public:
  explicit thread_scope(int threads) {
    set_thread_count(threads);
    omp_set_num_threads(threads);
  }
  thread_scope(const thread_scope&) = delete;
  thread_scope& operator=(const thread_scope&) = delete;
  ~thread_scope() {
    set_thread_count(weft_before_);
    omp_set_num_threads(openmp_before_);
  }

 private:
  int weft_before_ = thread_count();
  int openmp_before_ = omp_get_max_threads();
};

conditions find_conditions(const run_options& options, bool needs_device) {
  conditions setting;
  setting.backend = backend_name();
  setting.size = sizes::reduced;
  setting.host_threads = options.threads.value_or(1);
  if (needs_device || device_available()) {
    const device_info info = describe_device();
    setting.device = info.name;
    setting.is_gpu = info.is_gpu;
    if (!info.is_gpu) setting.device_threads = options.threads.value_or(thread_count());
    if (info.is_gpu && info.memory_bytes >= memory_for_full_size) setting.size = sizes::full;
  }
  if (options.quick) setting.size = sizes::quick;
  return setting;
}

const row* find_timed(const report& results, const std::string& name) {
  const auto found = std::ranges::find(results.rows, name, &row::name);
  return found != results.rows.end() && found->failure.empty() ? &*found : nullptr;
}

// On the host, the limit is the faster of weft's copy and the C library's.
double limit_of(const row& copy) {
  double seconds = copy.result.seconds;
  for (const rival_time& rival : copy.result.rivals) seconds = std::min(seconds, rival.seconds);
  return copy.result.bytes / seconds;
}

void hold_against_references(row& r, const report& results) {
  if (const row* copy = find_timed(results, copy_row(r.group))) {
    r.share_of_copy = r.bandwidth() / limit_of(*copy);
    if (results.setting.size == sizes::full) r.target_seconds = target_seconds(r.name, copy->result.seconds);
  }
  if (const row* base = find_timed(results, r.base)) r.share_of_base = r.bandwidth() / base->bandwidth();
}

row run_row(const workload& work, const conditions& setting) {
  const int device_threads = setting.is_gpu ? thread_count() : setting.device_threads;
  const thread_scope threads(work.group == suite::host ? setting.host_threads : device_threads);
  row result{work.name, work.group, work.base};
  try {
    result.result = work.run(setting.size);
  } catch (const wrong_result& failure) {
    result.failure = failure.what();
  }
  return result;
}

void print(std::ostream& out, const std::string& text) {
  if (!(out << text << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write the report");
}

}  // namespace

void run_and_print(const std::vector<workload>& rows, const run_options& options, std::ostream& out) {
  const bool needs_device =
      std::ranges::any_of(rows, [](const workload& w) { return w.group != suite::host; });
  report results{find_conditions(options, needs_device), {}};

  std::map<std::string, double> earlier;
  if (options.compare) {
    earlier = read_earlier_times(*options.compare, results.setting);
    if (std::ranges::none_of(rows, [&](const workload& w) { return earlier.contains(w.name); })) {
      throw std::runtime_error("--compare " + *options.compare +
                               ": not comparable: it has none of this run's rows");
    }
  }

  if (!options.json) print(out, table_heading(results.setting));
  std::string failures;
  for (const workload& work : rows) {
    row& r = results.rows.emplace_back(run_row(work, results.setting));
    if (r.failure.empty()) {
      hold_against_references(r, results);
      if (earlier.contains(r.name)) r.earlier_seconds = earlier.at(r.name);
    } else {
      failures += "\n  " + r.name + ": " + r.failure;
    }
    if (!options.json) print(out, table_line(r));
  }
  if (options.json) print(out, to_json(results));
  if (!options.json && options.compare) print(out, comparison_summary(results));
  if (!failures.empty()) throw wrong_result("wrong results, which were not timed:" + failures);
}

}  // namespace weft::bench
