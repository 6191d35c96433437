# The compilers and libraries for a build without root, from conda-forge. See docs/install.md.
name: spamm
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - cli11
  - eigen
  - fast_float
  - fmt
  - hdf5
  - libarchive
  - libhwy
  - nlohmann_json
  - openblas
  - libopenblas=*=*openmp*
  - zlib
  - gtest
  - gmock
