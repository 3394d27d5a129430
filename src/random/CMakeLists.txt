target_sources(ingot PRIVATE generator.cpp)
