weft_add_test(test_plan HOST_ONLY SOURCES planner_test.cpp strategy_test.cpp)
