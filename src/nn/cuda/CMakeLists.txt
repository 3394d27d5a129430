ingot_add_nvidia_module(nn-cuda LIBRARY cudnn SOVERSION 9 HEADER cudnn_graph.h
  SOURCES descriptor.cpp engines.cpp graph.cpp module.cpp
  WITHOUT "cuDNN 9 was not found, so convolutions on a GPU will be slower")
