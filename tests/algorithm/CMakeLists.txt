target_sources(ingot_tests PRIVATE
  filter_test.cpp histogram_test.cpp indexing_test.cpp kernel_source_test.cpp model.cpp scan_test.cpp scatter_add_test.cpp
  selection_test.cpp sets_test.cpp)
