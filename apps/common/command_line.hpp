// How every program takes its options. CLI11 is slow to compile, so one file of a program includes this.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <optional>

#include <CLI/CLI.hpp>

#include <weft/core/config.hpp>

namespace weft::apps {

/// Adds --version, and parses. Gives an exit status if the program should end here: 0 after --help or
/// --version, and 2 after a mistake or if no work was asked for. Only a process that `speaks` prints.
inline std::optional<int> parse_command_line(CLI::App& app, int argc, char** argv, bool speaks = true) {
  constexpr int usage_status = 2;
  app.set_version_flag("--version", app.get_name() + " " WEFT_VERSION);
  try {
    if (argc > 1) app.parse(argc, argv);
  } catch (const CLI::ParseError& mistake) {
    return (speaks ? app.exit(mistake) : mistake.get_exit_code()) == 0 ? EXIT_SUCCESS : usage_status;
  }
  const bool lacks_command = app.get_require_subcommand_max() > 0 && app.get_subcommands().empty();
  if (argc > 1 && !lacks_command) return std::nullopt;
  if (speaks) std::fputs(app.help().c_str(), stderr);
  return usage_status;
}

}  // namespace weft::apps
