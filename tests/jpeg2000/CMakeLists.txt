# OpenJPEG, called directly, makes the files that Ingot cannot write and reads those that it can.
if(TARGET ingot_openjpeg)
  target_sources(ingot_tests PRIVATE conformance_test.cpp container_test.cpp decode_test.cpp encode_test.cpp reference.cpp)
  target_link_libraries(ingot_tests PRIVATE ingot_openjpeg)
endif()
