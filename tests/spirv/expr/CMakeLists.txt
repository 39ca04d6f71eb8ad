add_library(sb_random_expressions STATIC random_expressions.c)
target_link_libraries(sb_random_expressions PUBLIC sb_report sb_spirv sb_test_checks m)
add_suites(unit test_*.c LIBRARIES sb_unit_suite sb_random_expressions DEPENDS test_shaders)
