#include <weft/linalg/request.hpp>

#include "arrays.hpp"

using namespace weft;
using namespace weft::detail;

namespace {

linalg::argument argument_of(const any_view& given) {
  return {given.data, static_cast<int>(dtype_bytes(given.type)), {given.rank, given.shape}, given.strides};
}

linalg::context context_for(const char* operation, const any_view& a, const any_view& pivots,
                            bool on_device) {
  if (a.type < dtype::float32)
    throw type_error(std::string(operation) + ": the matrices must be real or complex, not " +
                     dtype_name(a.type));
  if (a.rank < 2)
    throw shape_error(std::string(operation) + ": shape " + describe(c::extents_of(a)) + " holds no matrix");
  c::require_type(operation, "pivots", pivots, dtype_of<pivot_t>);
  // The last four of both lists are the same.
  const auto type = static_cast<linalg::element>(static_cast<int>(a.type) - static_cast<int>(dtype::float32));
  return {operation, c::engine_for(on_device), type};
}

}  // namespace

int weft_lu_factor(const weft_array* a, const weft_array* pivots) {
  return catch_errors([&] {
    const char* const operation = "weft_lu_factor";
    const any_view matrices = c::checked_view(operation, "a", a),
                   rows = c::checked_view(operation, "pivots", pivots);
    const linalg::argument lu = argument_of(matrices), swaps = argument_of(rows);
    linalg::factor(context_for(operation, matrices, rows, c::runs_on_device(operation, {&matrices, &rows})),
                   lu, &swaps, lu);
  });
}

int weft_lu_solve(const weft_array* lu, const weft_array* pivots, const weft_array* b) {
  return catch_errors([&] {
    const char* const operation = "weft_lu_solve";
    const any_view factors = c::checked_view(operation, "lu", lu),
                   rows = c::checked_view(operation, "pivots", pivots);
    any_view sides = c::checked_view(operation, "b", b);
    const linalg::context call =
        context_for(operation, factors, rows, c::runs_on_device(operation, {&factors, &rows, &sides}));
    c::require_type(operation, "b", sides, factors.type);
    if (sides.rank != factors.rank && sides.rank != factors.rank - 1) {
      throw shape_error(std::string(operation) + ": `b` has rank " + std::to_string(sides.rank) +
                        ", and must have that of `lu`, " + std::to_string(factors.rank) + ", or one less");
    }
    sides.rank = factors.rank;
    const linalg::argument x = argument_of(sides), swaps = argument_of(rows);
    linalg::substitute(call, x, argument_of(factors), &swaps, x);
  });
}
