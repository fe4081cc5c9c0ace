# Builds the blitter with Cargo, as the static library `blitbob::blitbob`. Use it through
# add_subdirectory, or install it and use find_package(blitbob) or pkg-config.
cmake_minimum_required(VERSION 3.19)
project(blitbob VERSION 0.3.0 LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(BLITBOB_SMALL "Build the library that has no Rust standard library and never allocates" OFF)
set(BLITBOB_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(BLITBOB_CARGO cargo REQUIRED)

if(BLITBOB_SMALL)
  set(profile small)
  set(features --no-default-features)
else()
  set(profile release)
  if(WIN32)
    set(needs ws2_32 userenv ntdll)
  else()
    set(needs pthread ${CMAKE_DL_LIBS} m)
  endif()
endif()
set(library_name "${CMAKE_STATIC_LIBRARY_PREFIX}blitbob_capi${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(library "${BLITBOB_TARGET_DIR}/${profile}/${library_name}")

add_custom_target(blitbob_cargo ALL
  COMMAND "${BLITBOB_CARGO}" rustc --lib --crate-type staticlib --profile ${profile} ${features}
    --manifest-path "${CMAKE_CURRENT_SOURCE_DIR}/Cargo.toml" --target-dir "${BLITBOB_TARGET_DIR}"
  BYPRODUCTS "${library}"
  VERBATIM)
add_library(blitbob::blitbob STATIC IMPORTED GLOBAL)
add_dependencies(blitbob::blitbob blitbob_cargo)
set_target_properties(blitbob::blitbob PROPERTIES
  IMPORTED_LOCATION "${library}"
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include"
  INTERFACE_LINK_LIBRARIES "${needs}")

# Both files find the rest from where they are, so an installed tree can be moved.
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/blitbob")
configure_package_config_file(packaging/blitbobConfig.cmake.in blitbobConfig.cmake
  INSTALL_DESTINATION "${package}" PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(blitbobConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
file(RELATIVE_PATH to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM needs PREPEND -l OUTPUT_VARIABLE flags)
list(JOIN flags " " flags)
configure_file(packaging/blitbob.pc.in blitbob.pc @ONLY)

install(FILES "${library}" TYPE LIB)
install(FILES include/blitbob.h TYPE INCLUDE)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/blitbob.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/blitbobConfig.cmake" "${CMAKE_CURRENT_BINARY_DIR}/blitbobConfigVersion.cmake"
  DESTINATION "${package}")
