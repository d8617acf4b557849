// `weft-bench bench ...`: the bench command without the rest of the weft program, for quick rebuilds.
#include <exception>
#include <iostream>

#include <CLI/CLI.hpp>

#include "bench/command.hpp"

int main(int argc, char** argv) try {
  CLI::App app("weft's speed suite");
  app.require_subcommand(1);
  weft::bench::add_command(app);
  CLI11_PARSE(app, argc, argv);
  return 0;
} catch (const std::exception& failure) {
  std::cerr << "weft-bench: " << failure.what() << '\n';
  return 1;
}
