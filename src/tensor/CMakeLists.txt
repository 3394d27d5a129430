target_sources(ingot PRIVATE
  einsum.cpp execute.cpp expression.cpp greedy.cpp matrix_route.cpp network.cpp order.cpp placement.cpp
  plan.cpp route.cpp schedule.cpp tensordot.cpp cuda/thin.cpp)
