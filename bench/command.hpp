#pragma once

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace weft::bench {

/// Adds the `bench` subcommand. Its failures, a wrong result among them, are thrown out of `app.parse`.
void add_command(CLI::App& app);

}  // namespace weft::bench
