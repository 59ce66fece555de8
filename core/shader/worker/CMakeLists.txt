pkg_check_modules(SPIRV REQUIRED IMPORTED_TARGET spirv-cross-c-shared)
find_package(Threads REQUIRED)

# glslang is a set of static libraries that need each other, and later releases fold some of them together.
set(glslang)
foreach(name glslang glslang-default-resource-limits SPIRV SPIRV-Tools-opt SPIRV-Tools)
  find_library(WEFT_LIBRARY_${name} ${name} REQUIRED)
  list(APPEND glslang ${WEFT_LIBRARY_${name}})
endforeach()
foreach(name MachineIndependent OSDependent HLSL OGLCompiler GenericCodeGen)
  find_library(WEFT_LIBRARY_${name} ${name})
  if(WEFT_LIBRARY_${name})
    list(APPEND glslang ${WEFT_LIBRARY_${name}})
  endif()
endforeach()

# The rounding that filters are linked with is GLSL, which the program holds as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS filter/round.comp)
file(READ filter/round.comp digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
file(CONFIGURE OUTPUT round_source.c CONTENT "const char FILTER_ROUND_SOURCE[] = {${bytes} 0};\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)

# glslang's makers have deprecated its HLSL front end. Weft takes it only where it can correct it (hlsl/mend),
# which needs static libraries and the parser's own headers. glslang 14 stopped installing those.
set(CMAKE_REQUIRED_LIBRARIES -Wl,--start-group ${glslang} -Wl,--end-group Threads::Threads)
include(CheckCXXSourceCompiles)
check_cxx_source_compiles([[
  #define ENABLE_HLSL
  #include <glslang/HLSL/hlslGrammar.h>
  int main() { glslang::TShader(EShLangCompute).setHlslIoMapping(true); }
]] WEFT_GLSLANG_HAS_HLSL_PARSER)
set(hooks)
if(WEFT_HLSL AND WEFT_GLSLANG_HAS_HLSL_PARSER AND WEFT_LIBRARY_glslang MATCHES "\\.a$")
  set_source_files_properties(hlsl/compile.c PROPERTIES COMPILE_DEFINITIONS WEFT_HAS_HLSL)
  set_source_files_properties(hlsl/mend/hooks.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hlsl/mend/hooks.cpp)
  file(STRINGS hlsl/mend/hooks.cpp hooks REGEX "^#define [A-Z]+_SYMBOL ")
  list(TRANSFORM hooks REPLACE ".*\"(.*)\"" "LINKER:--wrap=\\1")
else()
  list(FILTER sources EXCLUDE REGEX "/hlsl/(mend/[a-z_]+|glslang)\\.cpp$")
endif()

add_executable(weft-compile ${sources} ../stage.c ../terms.c ${CMAKE_CURRENT_BINARY_DIR}/round_source.c)
# glslang is built without type information, which UBSan would ask for.
target_compile_options(weft-compile PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
target_link_options(weft-compile PRIVATE ${hooks})
target_link_libraries(weft-compile PRIVATE
  weft_base PkgConfig::SPIRV -Wl,--start-group ${glslang} -Wl,--end-group Threads::Threads)
set_target_properties(weft-compile PROPERTIES
  LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft)
install(TARGETS weft-compile RUNTIME DESTINATION lib/weft)
