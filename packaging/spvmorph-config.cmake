# Gives spvmorph::spvmorph, spvmorph::static and spvmorph::libfuzzer.
include("${CMAKE_CURRENT_LIST_DIR}/spvmorph-targets.cmake")
