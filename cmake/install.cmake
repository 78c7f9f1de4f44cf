# libgyre and libgyre-script, and what `make install` puts in place. See docs/installing.md.
add_custom_target(package_files)
set(package ${PROJECT_BINARY_DIR}/package)
option(GYRE_BUNDLE "Install the libraries that gyre needs, in lib/gyre" ON)
set(private_libraries lib)
if(GYRE_BUNDLE)
  set(private_libraries lib/gyre)
endif()

# gyre_library(NAME HEADERS... ARCHIVES...) takes from the archives what the headers' functions
# need, as one object in which nothing else is global. So neither form of the library can clash
# with a program's own names, or with its own QuickJS.
function(gyre_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "HEADERS;ARCHIVES;LINKS")
  foreach(header ${given_HEADERS})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} text)
    string(REGEX REPLACE "\ntypedef[^\n]*" "" text "${text}")
    string(REGEX MATCHALL "gyre_[a-z0-9_]+\\(" found "${text}")
    list(APPEND functions ${found})
  endforeach()
  list(TRANSFORM functions REPLACE "\\(" "")
  list(TRANSFORM functions PREPEND -Wl,--undefined= OUTPUT_VARIABLE wanted)
  list(TRANSFORM functions PREPEND --keep-global-symbol= OUTPUT_VARIABLE kept)
  list(TRANSFORM given_ARCHIVES REPLACE "^[^/]+$" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
  set(object ${package}/${name}.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${object} ${wanted}
      -Wl,--start-group ${archives} -Wl,--end-group
    COMMAND ${CMAKE_OBJCOPY} ${kept} ${object}
    DEPENDS ${given_ARCHIVES} VERBATIM COMMENT "Gathering lib${name}")
  add_custom_target(${name}_object DEPENDS ${object})
  foreach(form STATIC SHARED)
    add_library(${name}_${form} ${form} EXCLUDE_FROM_ALL ${object})
    set_target_properties(${name}_${form} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C
      ARCHIVE_OUTPUT_DIRECTORY ${package} LIBRARY_OUTPUT_DIRECTORY ${package})
    add_dependencies(${name}_${form} ${name}_object)
    add_dependencies(package_files ${name}_${form})
    install(TARGETS ${name}_${form} DESTINATION lib)
  endforeach()
  set_target_properties(${name}_SHARED PROPERTIES VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH "$ORIGIN:$ORIGIN/../${private_libraries}")
  target_link_libraries(${name}_SHARED PRIVATE gyre_settings ${given_LINKS})
  target_link_options(${name}_SHARED PRIVATE -Wl,-z,defs -Wl,-z,noexecstack -Wl,-Bsymbolic-functions)
endfunction()

file(MAKE_DIRECTORY ${package})
# The headers from src/ are not installed: only libgyre-script calls them.
gyre_library(gyre HEADERS include/gyre/loop.h include/gyre/node_loop.h include/gyre/driver.h
    include/gyre/explore.h src/loop/looks.h src/loop/habits.h src/loop/node/pending.h
  ARCHIVES gyre_embed gyre_explore gyre_loop gyre_base LINKS libuv)
gyre_library(gyre-script HEADERS include/gyre/script.h
  ARCHIVES gyre_embed gyre_host gyre_dom gyre_node gyre_web gyre_js gyre_syntax gyre_base
    tree_sitter tree_sitter_typescript ${tree_sitter_runtime_LIBRARY} ${engine}
  LINKS gyre_SHARED libuv m pthread ${CMAKE_DL_LIBS})

# The installed command is linked apart. To rewrite a search path while installing, CMake would end
# the built one's with an empty entry, which makes the loader search the current folder.
add_executable(gyre_installed EXCLUDE_FROM_ALL $<TARGET_OBJECTS:gyre>)
target_link_libraries(gyre_installed PRIVATE $<TARGET_PROPERTY:gyre,LINK_LIBRARIES>)
set_target_properties(gyre_installed PROPERTIES OUTPUT_NAME gyre LINKER_LANGUAGE C
  RUNTIME_OUTPUT_DIRECTORY ${package}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../${private_libraries}")
add_dependencies(package_files gyre gyre_installed)
install(TARGETS gyre_installed DESTINATION bin COMPONENT command)
install(DIRECTORY include/gyre DESTINATION include)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/gyre)
install(DIRECTORY docs examples DESTINATION share/doc/gyre)

# What gyre prints about itself, given `arguments`, is installed as share/`path`.
function(gyre_install_printed path)
  list(JOIN ARGN " " arguments)
  cmake_path(GET path PARENT_PATH folder)
  install(CODE "
    file(MAKE_DIRECTORY \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/share/${folder}\")
    execute_process(COMMAND \"$<TARGET_FILE:gyre>\" ${arguments} COMMAND_ERROR_IS_FATAL ANY
      OUTPUT_FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/share/${path}\")")
endfunction()
gyre_install_printed(man/man1/gyre.1 --man)
gyre_install_printed(bash-completion/completions/gyre --completions bash)
gyre_install_printed(zsh/site-functions/_gyre --completions zsh)
gyre_install_printed(fish/vendor_completions.d/gyre.fish --completions fish)

foreach(name gyre.pc gyre-script.pc gyreConfig.cmake)
  configure_file(cmake/package/${name}.in ${package}/${name} @ONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${package}/gyreConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${package}/gyre.pc ${package}/gyre-script.pc DESTINATION lib/pkgconfig)
install(FILES ${package}/gyreConfig.cmake ${package}/gyreConfigVersion.cmake
  DESTINATION lib/cmake/gyre)

# The component `command` is the binary and what must go with it, which the npm package takes.
install(FILES LICENSE NOTICES.md DESTINATION share/doc/gyre COMPONENT command)
install(FILES ${node_library}/LICENSE DESTINATION share/doc/gyre/licences/nodejs COMPONENT command)
install(CODE "
  execute_process(COMMAND \"${NODE}\" \"${CMAKE_CURRENT_LIST_DIR}/package/npm_licences.mjs\"
    \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/share/doc/gyre/licences/npm.txt\"
    WORKING_DIRECTORY \"${PROJECT_SOURCE_DIR}\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT command)

# Installs the libraries that gyre loads, with all that they need, so that the checkout is not
# needed afterwards; and the licences of those and of the libraries that are linked in.
function(gyre_install_libraries component)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "LOADED;LINKED")
  if(NOT GYRE_BUNDLE)
    set(given_LOADED "")
  endif()
  cmake_path(GET curl_LIBRARY PARENT_PATH folder)
  install(CODE "
    if(POLICY CMP0207)
      cmake_policy(SET CMP0207 NEW)
    endif()
    set(direct \"${given_LOADED}\")
    set(indirect)
    if(direct)
      file(GET_RUNTIME_DEPENDENCIES LIBRARIES \${direct} RESOLVED_DEPENDENCIES_VAR indirect
        PRE_EXCLUDE_REGEXES \"^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv))[.]so\"
        CONFLICTING_DEPENDENCIES_PREFIX conflicting POST_EXCLUDE_REGEXES \"^(/usr)?/lib\")
      file(INSTALL \${direct} \${indirect} FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER
        DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${private_libraries}\")
    endif()
    include(\"${CMAKE_CURRENT_LIST_DIR}/package/licences.cmake\")
    gyre_install_licences(\"${folder}/..\" \"\${direct};\${indirect};${given_LINKED}\"
      \"\${CMAKE_INSTALL_PREFIX}/share/doc/gyre/licences\")" COMPONENT ${component})
endfunction()

set(loaded ${MICROHTTPD_LIBRARY}.12)
if(NOT GYRE_PORTABLE)
  list(APPEND loaded ${libuv_LIBRARY} ${libuv_LIBRARY}.1)
endif()
gyre_install_libraries(command LOADED ${loaded}
  LINKED ${libuv_LIBRARY} ${tree_sitter_runtime_LIBRARY} ${QUICKJS_ARCHIVE})
if(GYRE_BUNDLE)
  gyre_install_libraries(network LOADED ${curl_LIBRARY}.4)
  cmake_path(GET curl_LIBRARY PARENT_PATH curl_folder)
  install(FILES ${curl_folder}/../ssl/cacert.pem DESTINATION ${private_libraries} OPTIONAL)
endif()
