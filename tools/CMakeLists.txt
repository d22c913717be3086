# main.cpp, arguments.*, problem.*  read the command line
# commands/                         one file for each command
# files/                            what the commands on files share, and the plot of a spectrum
# known_results/                    inputs whose transforms have a closed form, for bench
# process/                          the ranks, their launcher, their memory and the status line
find_package(CLI11 2.1 REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
# The tests link the parsers and the closed forms from here.
add_library(weft_command_parts STATIC ${sources})
target_compile_definitions(weft_command_parts PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_include_directories(weft_command_parts PUBLIC .)
target_link_libraries(weft_command_parts PUBLIC weft::weft PRIVATE CLI11::CLI11 Threads::Threads)
# Optimising CLI11 takes longer than compiling all the rest, and gains nothing.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(weft_command main.cpp)
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft)
target_link_libraries(weft_command PRIVATE weft_command_parts)
if(TARGET weft_hdf5)
  add_dependencies(weft_command weft_hdf5)
endif()
