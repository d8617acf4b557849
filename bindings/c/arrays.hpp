// Checks the arrays of a call from C.
#pragma once

#include <weft/weft.h>

#include <weft/interop/any_view.hpp>
#include <weft/interop/status.hpp>

namespace weft::inline WEFT_ABI::detail::c {

/// The element types of weft.h, from WEFT_INT32 on.
inline constexpr dtype types[] = {dtype::int32,   dtype::int64,     dtype::float32,
                                  dtype::float64, dtype::complex64, dtype::complex128};

/// `role` names the argument in errors.
any_view checked_view(const char* operation, const char* role, const weft_array* given);

void require_type(const char* operation, const char* role, const any_view& given, dtype wanted);

/// Whether the device works on these. Throws if only some are in its memory.
bool runs_on_device(const char* operation, std::initializer_list<const any_view*> operands);

inline engine engine_for(bool on_device) {
  return on_device ? backend_of<device>::description() : backend_of<host>::description();
}

inline index_list extents_of(const any_view& given) { return {given.shape.data(), given.rank}; }

}  // namespace weft::inline WEFT_ABI::detail::c
