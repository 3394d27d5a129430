target_sources(ingot_tests PRIVATE errors_test.cpp fusion_test.cpp values_test.cpp model.cpp property_test.cpp)
