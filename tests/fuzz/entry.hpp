// An entry gives any bytes to one parser. It may let a weft::error pass; any other exception is a fault.
//
// NAME.cpp lists what tools/fuzz must compile on lines that start with "// Sources:", and may add
// "// Flags:". Its seeds, and the inputs that once failed, are in inputs/NAME.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace weft::fuzz {

using entry = void (*)(std::string_view bytes);

std::map<std::string, entry>& entries();

inline bool add_entry(const char* name, entry parse) { return entries().emplace(name, parse).second; }

/// False if the input was refused. Throws for a fault.
bool run(entry parse, std::string_view bytes);

void require(bool holds, const char* property);

/// The path of a file in memory, which holds these bytes until the next call.
std::string file_with(std::string_view bytes);

}  // namespace weft::fuzz
