weft_add_test(test_core HOST_ONLY SOURCES core_test.cpp)
