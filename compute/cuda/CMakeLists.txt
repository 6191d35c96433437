target_sources(spamm_compute PRIVATE cuda_absent.cpp)
