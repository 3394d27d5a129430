target_sources(ingot PRIVATE
  accumulate.cpp arguments.cpp compaction.cpp filter.cpp gather_scatter.cpp histogram.cpp indexing.cpp running_product.cpp runs.cpp scan.cpp
  scan_lines.cpp search.cpp selection.cpp sets.cpp)
