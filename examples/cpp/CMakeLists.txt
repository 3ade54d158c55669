# A small forward renderer with its own device, shaders and draws, which uses all five effects.
#
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_ASHFX_IS && cmake --build build && build/engine out.ppm
#
# -DBUILD_SHARED_LIBS=ON takes the shared ashfx, and -DUSE_VOLK=ON links no Vulkan loader.

cmake_minimum_required(VERSION 3.16)
project(engine CXX)
option(USE_VOLK "Load Vulkan through volk" OFF)

find_package(ashfx REQUIRED)
find_package(Vulkan REQUIRED)
find_program(GLSL_COMPILER NAMES glslangValidator glslang glslc HINTS "$ENV{VULKAN_SDK}/bin")
if(NOT GLSL_COMPILER)
    message(FATAL_ERROR "The shaders need glslangValidator or glslc, which the Vulkan SDK has")
endif()

add_executable(engine main.cpp renderer.cpp device.cpp)
target_compile_features(engine PRIVATE cxx_std_17)
target_link_libraries(engine PRIVATE ashfx::ashfx)
if(MSVC)
    target_compile_options(engine PRIVATE /W4 /WX)
else()
    target_compile_options(engine PRIVATE -Wall -Wextra -Wpedantic -Werror)
endif()
if(USE_VOLK)
    find_path(VOLK_DIR volk.h HINTS ${Vulkan_INCLUDE_DIRS} PATH_SUFFIXES volk Volk)
    target_include_directories(engine SYSTEM PRIVATE ${VOLK_DIR} ${Vulkan_INCLUDE_DIRS})
    target_compile_definitions(engine PRIVATE USE_VOLK)
    target_link_libraries(engine PRIVATE ${CMAKE_DL_LIBS})
else()
    target_link_libraries(engine PRIVATE Vulkan::Vulkan)
endif()

# add_shader(FILE MACRO...) compiles shaders/FILE with those macros, to FILE.MACRO.MACRO.spv.
file(GLOB includes "${ashfx_GLSL_DIR}/ashfx/*.glsl" shaders/*.glsl)
target_compile_definitions(engine PRIVATE SHADER_DIR="${CMAKE_CURRENT_BINARY_DIR}")
function(add_shader file)
    string(JOIN . output ${file} ${ARGN} spv)
    list(TRANSFORM ARGN PREPEND -D OUTPUT_VARIABLE options)
    if(NOT GLSL_COMPILER MATCHES "glslc[^/]*$")
        list(APPEND options -V)
    endif()
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/shaders/${file}")
    add_custom_command(OUTPUT ${output} DEPENDS ${source} ${includes} VERBATIM
        COMMAND ${GLSL_COMPILER} ${options} -I${ashfx_GLSL_DIR} ${source} -o ${output})
    target_sources(engine PRIVATE ${output})
endfunction()

add_shader(mesh.vert)
add_shader(mesh.vert POSITION_ONLY)
foreach(material LIT INK SCRATCH CRYSTAL)
    add_shader(surface.frag ${material})
    add_shader(surface.frag ${material} MASKED)
endforeach()
foreach(surface CAP CURVED_CAP FILL BORDER)
    add_shader(flat.frag ${surface})
endforeach()
