# Gives the targets Phalanx::shared and Phalanx::static, for find_package(Phalanx). The package can be moved as a whole.

get_filename_component(_phalanx "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET Phalanx::shared)
  add_library(Phalanx::shared SHARED IMPORTED)
  add_library(Phalanx::static STATIC IMPORTED)
  set_target_properties(Phalanx::shared Phalanx::static PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_phalanx}/include")
  set_target_properties(Phalanx::shared PROPERTIES IMPORTED_LOCATION "${_phalanx}/@SHARED@")
  if(WIN32)
    set_target_properties(Phalanx::shared PROPERTIES IMPORTED_IMPLIB "${_phalanx}/@IMPORT@")
  endif()
  set_target_properties(Phalanx::static PROPERTIES
    IMPORTED_LOCATION "${_phalanx}/@STATIC@"
    INTERFACE_LINK_LIBRARIES "@CMAKE_LIBS@")
endif()

unset(_phalanx)
