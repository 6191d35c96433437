spamm_add_tests(cuda_tests
    eigensolver_test.cpp large_product_test.cpp sketched_spectrum_test.cpp split_accuracy_test.cpp uneven_tiles_test.cpp)
target_link_libraries(cuda_tests PRIVATE spamm_test_support)
if(SPAMM_CUDA)
    # They look into the back end.
    target_sources(cuda_tests PRIVATE parking_test.cpp slice_product_test.cpp stopping_test.cpp)
    target_link_libraries(cuda_tests PRIVATE CUDA::cudart_static)
endif()
