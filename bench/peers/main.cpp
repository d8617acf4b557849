// Times the host rows in weft, by hand, in xtensor and in Eigen, on one thread, and prints JSON.
#include <exception>
#include <iostream>

#include <CLI/CLI.hpp>

#include "bench/host/suite.hpp"
#include "bench/peers/peers.hpp"
#include "bench/runner.hpp"

int main(int argc, char** argv) try {
  using namespace weft::bench;
  run_options options{.json = true};
  CLI::App app(
      "Times weft's host rows beside hand loops, xtensor and Eigen; bench/peers/table.py reads the output");
  app.add_flag("--quick", options.quick, "Small sizes and few rounds");
  CLI11_PARSE(app, argc, argv);
  run_and_print(host_workloads({hand_loops, xtensor_loops, eigen_loops}), options, std::cout);
  return 0;
} catch (const std::exception& failure) {
  std::cerr << "weft-bench-peers: " << failure.what() << '\n';
  return 1;
}
