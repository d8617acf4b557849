// Sources: apps/common/text.cpp apps/pic/deck/compile.cpp apps/pic/deck/expression.cpp
// Sources: apps/pic/deck/nearest.cpp
#include "apps/pic/deck/expression.hpp"

#include <weft/core/error.hpp>

#include "apps/pic/deck/problem_list.hpp"
#include "tests/fuzz/entry.hpp"

namespace weft::pic {
namespace {

struct node_value {
  double number = 0;
  bool varies = false;
};

node_value apply_plainly(opcode op, node_value a, node_value b, node_value c) {
  if (op == opcode::select) {
    const node_value chosen = a.number != 0 ? b : c;
    return {chosen.number, a.varies || chosen.varies};
  }
  if (op == opcode::pow && a.varies && !b.varies) {  // These round as products do.
    const double square = a.number * a.number;
    if (b.number == 2) return {square, true};
    if (b.number == 3 || b.number == 4) return {square * (b.number == 3 ? a.number : square), true};
  }
  return {operate(op, a.number, b.number), a.varies || b.varies};
}

void fuzz_expression(std::string_view bytes) try {
  constexpr double point[] = {0.75, -2, 0, 3.5}, constant = 1.25;
  const expression parsed = parse_expression(bytes, "xyzt");
  const formula compiled = compile(parsed, std::vector<double>(parsed.constants.size(), constant));

  std::vector<node_value> values;
  for (const expression_node& node : parsed.nodes) {
    using kind = expression_node::kind;
    const auto operand = [&](std::size_t k) {
      return k < node.operand_count ? values[node.operands[k]] : node_value{};
    };
    values.push_back(node.is == kind::operation ? apply_plainly(node.op, operand(0), operand(1), operand(2))
                     : node.is == kind::variable
                         ? node_value{point[node.index], true}
                         : node_value{node.is == kind::number ? node.number : constant});
  }
  const double wanted = values[parsed.result].number,
               found = compiled(point[0], point[1], point[2], point[3]);
  fuzz::require(found == wanted || (std::isnan(found) && std::isnan(wanted)),
                "the program gives what a walk over the nodes gives");
} catch (const bad_value& refusal) {
  throw weft::error(refusal.what());
}

const bool has_expression = fuzz::add_entry("expression", fuzz_expression);

}  // namespace
}  // namespace weft::pic
