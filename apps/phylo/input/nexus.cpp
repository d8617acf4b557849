#include "apps/phylo/input/nexus.hpp"

namespace weft::phylo {

bool accept_nexus_header(scanner& input) {
  constexpr std::string_view header = "#NEXUS";
  input.peek();
  if (to_upper(input.rest().substr(0, header.size())) != header) return false;
  input.advance(header.size());
  return true;
}

std::string next_keyword(scanner& input) {
  constexpr std::string_view punctuation = ";=,():\"\xC2";  // The last starts a no-break space.
  const char next = input.peek();
  if (next == '\0') input.fail_expecting("';'");
  if (punctuation.find(next) == std::string_view::npos) return to_upper(input.word(punctuation));
  input.advance(1);
  return {next};
}

std::string next_block(scanner& input) {
  while (input.peek() != '\0') {
    if (next_keyword(input) != "BEGIN") continue;
    std::string name = next_keyword(input);
    input.expect(';');
    return name;
  }
  return {};
}

std::string next_command(scanner& input) {
  std::string name;
  while (name.empty() || name == ";") {
    if (input.peek() == '\0') input.fail_expecting("'end;'");
    name = next_keyword(input);
  }
  if (!is_block_end(name)) return name;
  input.expect(';');
  return {};
}

bool is_block_end(const std::string& keyword) { return keyword == "END" || keyword == "ENDBLOCK"; }

void skip_command(scanner& input) {
  while (!input.accept(';')) next_keyword(input);
}

void skip_block(scanner& input) {
  while (!next_command(input).empty()) skip_command(input);
}

}  // namespace weft::phylo
