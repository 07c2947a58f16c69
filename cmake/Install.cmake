# `cmake --install`, and `cpack` for a .deb. What is installed may be moved as a whole.
include(CMakePackageConfigHelpers)

set(private_libraries ${CMAKE_INSTALL_LIBDIR}/spvmorph)
set(static_needs ${PROTOBUF_C_LIBRARIES} ${JANSSON_LIBRARIES} ${PNG_LIBRARIES} m pthread dl)
list(TRANSFORM static_needs PREPEND -l OUTPUT_VARIABLE static_flags)
list(JOIN static_flags " " static_flags)

# A shared SPIRV-Tools that is not the system's may be gone with the checkout, so it comes along.
get_filename_component(spirv_tools_folder ${SPIRV_TOOLS_LIBRARY} DIRECTORY)
if(spirv_tools_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  set(spirv_tools_as_installed SPIRV-Tools)
  string(APPEND static_flags " -lSPIRV-Tools -lstdc++")
else()
  get_filename_component(name ${SPIRV_TOOLS_LIBRARY} NAME)
  set(spirv_tools_as_installed $<INSTALL_PREFIX>/${private_libraries}/${name})
  string(APPEND static_flags " -L\${libdir}/spvmorph -Wl,-rpath,\${libdir}/spvmorph -lSPIRV-Tools -lstdc++")
  install(FILES ${SPIRV_TOOLS_LIBRARY} ${SPIRV_TOOLS_OPT_LIBRARY} packaging/NOTICE LICENSE
      DESTINATION ${private_libraries})
endif()
foreach(library ${static_needs} ${spirv_tools_as_installed} stdc++)
  target_link_libraries(static INTERFACE $<INSTALL_INTERFACE:${library}>)
endforeach()

function(install_with_path folder)
  file(RELATIVE_PATH way /${folder} /${private_libraries})
  set_target_properties(${ARGN} PROPERTIES INSTALL_RPATH $ORIGIN/${way})
endfunction()

# On PATH they would shadow the tools that they stand in for.
if(SPVMORPH_INSTALL_COMPAT)
  set(compat_folder ${CMAKE_INSTALL_BINDIR})
else()
  set(compat_folder ${CMAKE_INSTALL_LIBEXECDIR}/spvmorph)
endif()
install_with_path(${CMAKE_INSTALL_BINDIR} spvmorph spvmorph-helper)
install_with_path(${CMAKE_INSTALL_LIBDIR} shared)
install_with_path(${compat_folder} spirv-fuzz spirv-reduce)
install(TARGETS spvmorph spvmorph-helper afl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS spirv-fuzz spirv-reduce DESTINATION ${compat_folder})
install(TARGETS shared static libfuzzer EXPORT spvmorph)
install(DIRECTORY include/spvmorph TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/spvmorph)
write_basic_package_version_file(${generated}/spvmorph-config-version.cmake
    COMPATIBILITY AnyNewerVersion)
install(EXPORT spvmorph NAMESPACE spvmorph:: FILE spvmorph-targets.cmake
    DESTINATION ${package_folder})
install(FILES packaging/spvmorph-config.cmake ${generated}/spvmorph-config-version.cmake
    DESTINATION ${package_folder})

file(RELATIVE_PATH from_pkgconfig_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
    ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name spvmorph spvmorph-libfuzzer)
  configure_file(packaging/${name}.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

add_custom_command(OUTPUT spvmorph.1
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/generate_man_page.py
        $<TARGET_FILE:spvmorph> spvmorph.1
    DEPENDS spvmorph scripts/generate_man_page.py
    VERBATIM)
add_custom_target(man_page ALL DEPENDS spvmorph.1)
install(FILES ${PROJECT_BINARY_DIR}/spvmorph.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash RENAME spvmorph
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(PROGRAMS scripts/hunt.sbatch DESTINATION ${CMAKE_INSTALL_DOCDIR}/scripts)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The spvmorph maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "It makes variants of shaders that must give the same result, tests compilers on them, and reduces what goes wrong.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "spirv-tools, spirv-cross, glslang-tools, gdb, libvulkan1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libprotobuf-c-dev, libjansson-dev, libpng-dev")
include(CPack)
