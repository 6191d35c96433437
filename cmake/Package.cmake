set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME spamm-explorer)
set(CPACK_PACKAGE_CONTACT "The SpAMM Explorer developers" CACHE STRING "The maintainer that the package names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Explore sparse approximate matrix multiplication")
set(CPACK_PACKAGE_DESCRIPTION
    "Shows how much of a matrix product SpAMM can skip, at what error,\nand for what gain in time.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps does not see what is loaded late. Only this OpenBLAS shares its threads with our own loops.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-openmp)

include(CPack)
