include(FetchContent)
FetchContent_Declare(weft SOURCE_DIR ${WEFT_CHECKOUT})
FetchContent_MakeAvailable(weft)
