# A user's project, which tests/release/archive.sh builds against an unpacked archive.
cmake_minimum_required(VERSION 3.21)
project(example C)

find_package(Sinew 99 QUIET)
if(Sinew_FOUND)
  message(FATAL_ERROR "it passed for a later release")
endif()
find_package(Sinew 0.1 REQUIRED)

foreach(library sinew sinew_static runtime runtime_static)
  add_executable(${library}-example "${EXAMPLE}")
  target_link_libraries(${library}-example PRIVATE Sinew::${library})
  # The two DLLs have one name, so each program has a folder of its own.
  set_target_properties(${library}-example PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}/${library}>")
  if(WIN32 AND NOT library MATCHES static)
    add_custom_command(TARGET ${library}-example POST_BUILD COMMAND
      "${CMAKE_COMMAND}" -E copy $<TARGET_RUNTIME_DLLS:${library}-example> $<TARGET_FILE_DIR:${library}-example>)
  endif()
endforeach()
