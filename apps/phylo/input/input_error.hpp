// How bad input is reported. Scripts look for the words of the causes, which docs/phylo.md lists.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "apps/common/text.hpp"

namespace weft::phylo {

using apps::cite;
using apps::input_error;

input_error syntax_error(std::string_view path, std::size_t line, std::string_view detail);

}  // namespace weft::phylo
