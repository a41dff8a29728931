# Installation: by pip, by CMake, and as the two CPack packages.
include(CMakePackageConfigHelpers)
set(packaging "${CMAKE_CURRENT_LIST_DIR}")
set(generated "${PROJECT_BINARY_DIR}/src")

function(install_manual man data)
  install(FILES "${generated}/snapviz.1" DESTINATION "${man}/man1")
  install(FILES "${generated}/snapviz.bash" RENAME snapviz
    DESTINATION "${data}/bash-completion/completions")
  install(FILES "${generated}/_snapviz" DESTINATION "${data}/zsh/site-functions")
  install(FILES "${generated}/snapviz.fish" DESTINATION "${data}/fish/vendor_completions.d")
endfunction()

# src/python/pyproject.toml leads here. The libraries may lie in a conda environment, hence the path.
if(SKBUILD)
  set_target_properties(snapviz PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS snapviz DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  install_manual("${SKBUILD_DATA_DIR}/share/man" "${SKBUILD_DATA_DIR}/share")
  install(FILES LICENSE DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
  install(DIRECTORY third_party/licenses DESTINATION "${SKBUILD_METADATA_DIR}")
  return()
endif()

# The tarball carries the libraries that a machine may lack in lib/snapviz. Where that folder is
# absent, as after an ordinary install, the system's are found as usual.
set(bundle_folder "${CMAKE_INSTALL_LIBDIR}/snapviz")
file(RELATIVE_PATH bin_to_bundle "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/snapviz")
if(NOT APPLE)
  set_target_properties(snapviz PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_bundle}")
  set_target_properties(snapviz_library PROPERTIES INSTALL_RPATH "$ORIGIN/snapviz")
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
install(TARGETS snapviz)
install(TARGETS snapviz_library EXPORT snapviz-targets)
install(DIRECTORY include/snapviz TYPE INCLUDE)
install_manual("${CMAKE_INSTALL_MANDIR}" "${CMAKE_INSTALL_DATADIR}")
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs third_party/licenses TYPE DOC)

set(cmake_folder "${CMAKE_INSTALL_LIBDIR}/cmake/snapviz")
install(EXPORT snapviz-targets NAMESPACE snapviz:: FILE snapviz-config.cmake
  DESTINATION "${cmake_folder}")
write_basic_package_version_file(snapviz-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/snapviz-config-version.cmake" DESTINATION "${cmake_folder}")

# Relative to the file itself, so that it is right wherever the tarball is unpacked.
file(RELATIVE_PATH pkgconfig_to_include
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file("${packaging}/snapviz.pc.in" snapviz.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/snapviz.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

configure_file("${packaging}/bundle.cmake.in" bundle.cmake @ONLY)
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_BINARY_DIR}/bundle.cmake")
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The snapviz authors")
set(CPACK_PACKAGE_DESCRIPTION
  "Turns PyTorch allocator snapshots into self-contained pages, summaries and CI verdicts.")
set(CPACK_PACKAGE_FILE_NAME
  "snapviz-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
