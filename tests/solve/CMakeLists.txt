file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(ingot_tests PRIVATE ${sources})
