add_unit_suites(test_*.c)
