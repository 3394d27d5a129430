target_sources(ingot_tests PRIVATE
  array_test.cpp
  creation_test.cpp
  device_test.cpp
  dtype_test.cpp
  error_test.cpp
  indexing_test.cpp
  memory_test.cpp
  process_test.cpp
  stream_test.cpp
  transfer_test.cpp
  views_test.cpp
  wrap_test.cpp)
