// Several assignments and reductions from one pass over memory.
#pragma once

#include <weft/array/deferred.hpp>
#include <weft/array/together.hpp>
#include <weft/weft.hpp>
