# Writes the Fortran includes, with the types that FFTW's manual gives to those of C.

set(fftw_kind DOUBLE)
set(fftwf_kind FLOAT)
set(fftwl_kind LONG_DOUBLE)

function(fortran_type result c_type)
  set(table
    "^(const )?(int|unsigned)[*]?$=integer(C_INT)" "^MPI_Comm$=integer(C_INT32_T)"
    "ptrdiff_t=integer(C_INTPTR_T)" "size_t=integer(C_SIZE_T)" "double=real(C_DOUBLE)"
    "r2r_kind=integer(C_FFTW_R2R_KIND)" "iodim64=type(fftw_iodim64)" "iodim=type(fftw_iodim)"
    "REAL=real(C_KIND)" "complex=complex(C_KIND_COMPLEX)" "^const char=character(C_CHAR)"
    "_func$=type(C_FUNPTR)" ".=type(C_PTR)")
  foreach(row IN LISTS table)
    string(REPLACE "=" ";" row "${row}")
    list(GET row 0 pattern)
    if(c_type MATCHES "${pattern}")
      list(GET row 1 type)
      set(${result} "${type}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

function(fortran_parameter result parameter)
  string(REGEX MATCH "(.+) (.+)" parameter "${parameter}")
  set(c_type "${CMAKE_MATCH_1}")
  set(name ${CMAKE_MATCH_2})
  fortran_type(type "${c_type}")
  if(type STREQUAL "type(C_PTR)" OR NOT c_type MATCHES "[*]")
    set(attributes value)
  elseif(c_type MATCHES "^const")
    set(attributes "dimension(*), intent(in)")
  elseif(c_type MATCHES "REAL|complex")
    set(attributes "dimension(*), intent(inout)")
  else()
    set(attributes "intent(out)")
  endif()
  set(${result} "      ${type}, ${attributes} :: ${name}\n" PARENT_SCOPE)
endfunction()

function(fortran_interfaces result declarations)
  set(text "  interface\n")
  foreach(declaration IN LISTS declarations)
    # Programs declare fftw_execute themselves, since FFTW's file leaves it out.
    if(NOT declaration MATCHES "[(]" OR declaration MATCHES "fftw_execute[(]|set_callback")
      continue()
    endif()
    parse_declaration("${declaration}")
    set(symbol ${name})
    if(declaration MATCHES MPI_Comm)
      set(symbol ${name}_f03)
    endif()
    if(returned STREQUAL void)
      set(start subroutine)
    elseif(returned MATCHES "[*]")
      set(start "type(C_PTR) function")
    else()
      fortran_type(start "${returned}")
      string(APPEND start " function")
    endif()
    list(JOIN arguments ", " arguments)
    string(APPEND text "    ${start} ${name}( &\n        ${arguments}) &\n"
      "        bind(C, name='${symbol}')\n      import\n")
    foreach(parameter IN LISTS parameters)
      fortran_parameter(line "${parameter}")
      string(APPEND text "${line}")
    endforeach()
    string(REGEX MATCH "[a-z]+$" unit "${start}")
    string(APPEND text "    end ${unit}\n")
  endforeach()
  set(${result} "${text}  end interface\n" PARENT_SCOPE)
endfunction()

# Writes `start`, and then `text` in each of the precisions that follow.
function(write_fortran name start text)
  foreach(prefix IN LISTS ARGN)
    string(REPLACE "fftw_" "${prefix}_" own "${text}")
    string(REPLACE "C_KIND" "C_${${prefix}_kind}" own "${own}")
    string(APPEND start "${own}")
  endforeach()
  file(CONFIGURE OUTPUT ${fftw_prefix}/include/${name}
    CONTENT "! The interface of FFTW 3.3, as libweft_fftw implements it.\n${start}")
endfunction()

list(TRANSFORM serial_constants REPLACE "U$" "")
list(TRANSFORM mpi_constants REPLACE "U$" "")
foreach(kind IN LISTS r2r_kinds)
  list(FIND r2r_kinds ${kind} value)
  list(APPEND serial_constants ${kind}=${value})
endforeach()

format_constants(legacy "      INTEGER FFTW_\\1\n      PARAMETER (FFTW_\\1=\\2)" ${serial_constants})
write_fortran(fftw3.f "${legacy}" "")

set(modern_constant "  integer(C_INT), parameter :: FFTW_\\1 = \\2")
format_constants(constants "${modern_constant}" ${serial_constants})
fortran_interfaces(interfaces "${serial_declarations}")
string(PREPEND interfaces
  "  type, bind(C) :: fftw_iodim\n    integer(C_INT) :: n, is, os\n  end type\n"
  "  type, bind(C) :: fftw_iodim64\n    integer(C_INTPTR_T) :: n, is, os\n  end type\n")
write_fortran(fftw3.f03 "  integer, parameter :: C_FFTW_R2R_KIND = C_INT32_T\n${constants}"
  "${interfaces}" fftw fftwf)
write_fortran(fftw3l.f03 "" "${interfaces}" fftwl)

if(weft_has_mpi)
  format_constants(constants "${modern_constant}" ${mpi_constants})
  string(REGEX REPLACE "C_INT(\\), parameter :: FFTW_MPI_DEFAULT_BLOCK)" "C_INTPTR_T\\1" constants
    "${constants}")
  fortran_interfaces(interfaces "${mpi_declarations}")
  write_fortran(fftw3-mpi.f03 "  include 'fftw3.f03'\n${constants}" "${interfaces}" fftw fftwf)
  write_fortran(fftw3l-mpi.f03 "  include 'fftw3l.f03'\n" "${interfaces}" fftwl)
endif()
