// The built-in constants and a deck's own, and expressions that use them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "apps/pic/deck/definitions.hpp"
#include "apps/pic/deck/expression.hpp"
#include "apps/pic/deck/nearest.hpp"

namespace weft::pic {

inline constexpr std::string_view constant_prefix = "my_constants.";

class constant_table {
 public:
  /// Works out every constant of the deck, used or not.
  constant_table(const definition_map& definitions, problem_list& problems);

  /// Throws bad_value. `variables` is as for parse_expression.
  formula compile_text(std::string_view text, std::string_view variables) const;

 private:
  struct constant {
    enum class stage { waiting, started, done };

    stage is = stage::done;
    std::optional<double> value{};  // Stays empty if there is a problem.
    const definition* source = nullptr;
    expression parsed{};
    std::size_t dependencies_seen = 0;
  };
  using table = std::map<std::string, constant, std::less<>>;

  void work_out(table::iterator first, problem_list& problems);
  formula compile_parsed(const expression& parsed) const;
  std::string describe_unknown(const std::string& name) const;

  table constants_;
  std::size_t name_characters_ = 0;
  mutable search_budget suggestions_;
};

}  // namespace weft::pic
