cmake_minimum_required(VERSION 3.21)
project(shaders NONE)

find_program(SHADERD shaderd REQUIRED)

# add_shaders(NAME FOLDER) builds every shader in FOLDER into NAME/spirv in the build folder.
# The depfile lists the folders too, so a new shader is noticed without running CMake again.
function(add_shaders name folder)
  get_filename_component(folder "${folder}" ABSOLUTE)
  set(out "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(
    OUTPUT "${out}.stamp"
    COMMAND "${SHADERD}" build --quiet --target spirv --out "${out}"
            --depfile "${out}.d" --depfile-target "${out}.stamp" "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${out}.stamp"
    DEPFILE "${out}.d"
    COMMENT "Building ${name}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${out}.stamp")
endfunction()

add_shaders(shaders ../glsl)
