# find_package(Sinew) gives Sinew::sinew and Sinew::sinew_static, and the small library for players as Sinew::runtime
# and Sinew::runtime_static. An archive for phones has only the small one.

function(_sinew_library name kind file needs)
  if(TARGET Sinew::${name})
    return()
  endif()
  get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(Sinew::${name} ${kind} IMPORTED)
  set_target_properties(Sinew::${name} PROPERTIES
    IMPORTED_LOCATION "${prefix}/${file}"
    INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
    INTERFACE_LINK_LIBRARIES "${needs}")
  if(file MATCHES "\\.dll$")
    set_property(TARGET Sinew::${name} PROPERTY IMPORTED_IMPLIB "${prefix}/${file}.lib")
  endif()
endfunction()

