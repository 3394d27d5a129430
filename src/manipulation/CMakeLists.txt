target_sources(ingot PRIVATE diff.cpp join.cpp meshgrid.cpp pad.cpp parts.cpp roll.cpp tile.cpp triangle.cpp)
