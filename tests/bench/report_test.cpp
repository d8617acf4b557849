// The report's arithmetic and --compare, on workloads that give set times.
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <gtest/gtest.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include "bench/device/suite.hpp"
#include "bench/runner.hpp"

namespace weft::bench {
namespace {

using nlohmann::json;

class bench_report : public testing::Test {
 protected:
  workload taking(const std::string& name, double seconds, const std::string& base = "") {
    const auto run = [this, seconds](sizes) {
      ++runs_;
      return measurement{"f32 (1)", 1e9, seconds};
    };
    return {name, suite::host, run, base};
  }

  static std::string output(const std::vector<workload>& rows, const run_options& options) {
    std::ostringstream out;
    run_and_print(rows, options, out);
    return out.str();
  }

  static json as_json(const std::vector<workload>& rows) { return json::parse(output(rows, {.json = true})); }

  std::string saved(const std::string& text) const {
    std::ofstream(path_) << text;
    return path_;
  }

  void expect_refusal(const std::string& path, const std::string& cause) {
    runs_ = 0;
    try {
      output({taking("host/copy", 1)}, {.compare = path});
      ADD_FAILURE() << "accepted, despite: " << cause;
    } catch (const std::runtime_error& failure) {
      const std::string message = failure.what();
      EXPECT_NE(message.find(path), std::string::npos) << message;
      EXPECT_NE(message.find(cause), std::string::npos) << message;
    }
    EXPECT_EQ(runs_, 0);
  }

  void TearDown() override { std::filesystem::remove(path_); }

 private:
  int runs_ = 0;
  std::string path_ = testing::TempDir() + "weft_bench_" + std::to_string(getpid()) + ".json";
};

TEST_F(bench_report, gives_shares_of_copy_and_base) {
  const json row =
      as_json({taking("host/copy", 0.1), taking("a", 0.2), taking("a/odd", 0.5, "a")})["rows"][2];
  EXPECT_DOUBLE_EQ(row["gb_per_second"], 2);
  EXPECT_DOUBLE_EQ(row["share_of_copy"], 0.2);
  EXPECT_DOUBLE_EQ(row["share_of_base"], 0.4);
}

TEST_F(bench_report, scales_targets_by_copy_except_for_latency) {
  EXPECT_DOUBLE_EQ(target_seconds("triad", 2 * 708e-6).value_or(0), 2100e-6);
  EXPECT_DOUBLE_EQ(target_seconds("launch", 2 * 708e-6).value_or(0), 4.3e-6);
  EXPECT_FALSE(target_seconds("triad/odd", 708e-6));
}

TEST_F(bench_report, reports_a_wrong_row_without_a_time_and_then_throws) {
  const workload wrong{"bad", suite::host, [](sizes) -> measurement { throw wrong_result("differs"); }};
  std::ostringstream out;
  EXPECT_THROW(run_and_print({wrong, taking("good", 1)}, {.json = true}, out), wrong_result);
  const json rows = json::parse(out.str())["rows"];
  EXPECT_EQ(rows[0]["wrong"], "differs");
  EXPECT_FALSE(rows[0].contains("microseconds"));
  EXPECT_TRUE(rows[1].contains("microseconds"));
}

TEST_F(bench_report, marks_only_rows_past_the_threshold) {
  const std::string earlier =
      saved(as_json({taking("same", 1), taking("slower", 1), taking("faster", 1)}).dump());
  const std::vector now{taking("same", 1.09), taking("slower", 1.11), taking("faster", 0.5),
                        taking("new", 9)};
  const json rows = json::parse(output(now, {.json = true, .compare = earlier}))["rows"];
  EXPECT_EQ(rows[0]["regression"], false);
  EXPECT_EQ(rows[1]["regression"], true);
  EXPECT_EQ(rows[2]["regression"], false);
  EXPECT_FALSE(rows[3].contains("regression"));
  const std::string table = output(now, {.compare = earlier});
  EXPECT_NE(table.find("(+11%)  REGRESSION"), std::string::npos) << table;
  EXPECT_TRUE(table.ends_with("1 of 3 compared rows are more than 10% slower than before: slower\n"))
      << table;
}

TEST_F(bench_report, refuses_bad_files_before_running) {
  const json good = as_json({taking("host/copy", 1)});
  const auto changed = [&](const std::string& pointer, const json& value) {
    json copy = good;
    copy[json::json_pointer(pointer)] = value;
    return saved(copy.dump());
  };
  expect_refusal("no/such/file.json", "No such file");
  expect_refusal(saved(""), "line 1");
  expect_refusal(saved(std::string("\xFF\xFE{\0}\0", 6)), "UTF-16");
  expect_refusal(saved(good.dump().substr(0, 40)), "parse error");
  expect_refusal(saved("[1, 2]"), "not the output of weft bench");
  expect_refusal(changed("/rows", 3), "not a list");
  expect_refusal(changed("/rows/0/microseconds", "fast"), "not a positive number");
  expect_refusal(changed("/rows/0/microseconds", 0), "not a positive number");
  expect_refusal(changed("/rows/1", good["rows"][0]), "twice");
  expect_refusal(changed("/rows/0/name", "other"), "none of this run's rows");
  expect_refusal(changed("/conditions/sizes", "quick"), "not comparable: it has sizes \"quick\"");
  expect_refusal(changed("/conditions/device", "abacus"), "abacus");
  expect_refusal(changed("/conditions/host_threads", 7), "host_threads 7");
}

}  // namespace
}  // namespace weft::bench
