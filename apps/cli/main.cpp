#include <cstdlib>
#include <memory>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "apps/common/command_line.hpp"
#include "apps/common/program.hpp"
#include "bench/command.hpp"
#include "bindings/dynamic/operation.hpp"
#include "commands.hpp"

namespace {

// An unset shell variable would otherwise pass for axis 0, or for no --out.
std::string refuse_empty(const std::string& value) { return value.empty() ? "needs a value" : ""; }

void add_reduce_command(CLI::App& app) {
  const auto arguments = std::make_shared<weft::cli::reduce_arguments>();
  CLI::App& command = *app.add_subcommand("reduce", "Reduce a .npy file on this build's device");
  command
      .add_option("OP", arguments->operation,
                  fmt::format("{}", fmt::join(weft::dynamic::operation_names, " ")))
      ->required();
  command.add_option("FILE", arguments->input, "A .npy file of any numeric type and a rank up to 8")
      ->required();
  command.add_option("--axes", arguments->axes, "The axes to reduce, such as 0,2 or -1 (default: all)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(refuse_empty);
  command.add_flag("--keepdims", arguments->keepdims, "Keep the reduced axes, with extent 1");
  command.add_option("--out", arguments->output, "Save the result as this .npy file instead of printing it")
      ->check(refuse_empty);
  command.callback([arguments] { weft::cli::run_reduce(*arguments); });
}

int run(int argc, char** argv) {
  CLI::App app("Arrays at the speed of memory, on a CPU or a GPU", "weft");
  app.require_subcommand(0, 1);
  app.add_subcommand("info", "Show the back end, device, SIMD width and threads")
      ->callback(weft::cli::run_info);
  add_reduce_command(app);
  weft::bench::add_command(app);
  return weft::apps::parse_command_line(app, argc, argv).value_or(EXIT_SUCCESS);
}

}  // namespace

int main(int argc, char** argv) {
  return weft::apps::run_main("weft", [&] { return run(argc, argv); });
}
