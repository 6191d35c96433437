include(CMakePackageConfigHelpers)

# An installed program must still find the libraries outside the system's folders, such as NVIDIA's. It is built with
# that path, since CMake would otherwise pad it with an empty entry, which stands for the working directory.
set_target_properties(spamm spamm_engine PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS spamm COMPONENT cli)

set(packageFolder ${CMAKE_INSTALL_LIBDIR}/cmake/Spamm)
install(TARGETS spamm_engine EXPORT Spamm LIBRARY COMPONENT engine FILE_SET HEADERS COMPONENT engine)
install(TARGETS spamm_fortran EXPORT Spamm)
install(FILES compute/api/include/spamm/spamm.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/spamm COMPONENT engine)
install(EXPORT Spamm NAMESPACE Spamm:: FILE SpammEngine.cmake DESTINATION ${packageFolder} COMPONENT engine)
install(FILES cmake/SpammConfig.cmake DESTINATION ${packageFolder} COMPONENT engine)
write_basic_package_version_file(SpammConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/SpammConfigVersion.cmake DESTINATION ${packageFolder} COMPONENT engine)

# A component of its own, so that the rest installs without it.
if(MPI_CXX_FOUND)
    set_target_properties(spamm-mpi spamm_engine_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    set_target_properties(spamm-mpi PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
    set_target_properties(spamm_engine_mpi PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS spamm-mpi COMPONENT mpi)
    install(TARGETS spamm_engine_mpi EXPORT SpammMpi LIBRARY COMPONENT mpi FILE_SET HEADERS COMPONENT mpi)
    install(EXPORT SpammMpi NAMESPACE Spamm:: DESTINATION ${packageFolder} COMPONENT mpi)
endif()

if(SPAMM_WINDOW)
    set_target_properties(spamm-explorer PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS spamm-explorer COMPONENT window)
    install(FILES resources/spamm-explorer.desktop
        DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT window)
    install(FILES resources/icons/spamm-explorer.svg
        DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT window)
endif()

set(manualFolder ${CMAKE_INSTALL_DATADIR}/doc/spamm-explorer)
install(FILES LICENSE DESTINATION ${manualFolder} RENAME copyright COMPONENT manual)
install(FILES README.md DESTINATION ${manualFolder} COMPONENT manual OPTIONAL)
install(DIRECTORY docs DESTINATION ${manualFolder} COMPONENT manual)

include(${CMAKE_CURRENT_LIST_DIR}/Package.cmake)
