/* The calls that take MPI handles, whose C types Fortran cannot name. */
#include "weft/weft.h"

/* MPI converts no handle before it starts, and until then only one process can be meant. After
   its end a conversion aborts, whereas the library refuses the world by name. */
static MPI_Comm c_comm(MPI_Fint comm) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (ended) return MPI_COMM_WORLD;
  return started ? MPI_Comm_f2c(comm) : MPI_COMM_SELF;
}

int weft_f_create_transform(weft_plan** plan, MPI_Fint comm, const weft_indices* shape,
                            weft_type type, const weft_options* options) {
  return weft_create_transform(plan, c_comm(comm), *shape, type, options);
}

int weft_f_plan_layouts(MPI_Fint comm, const weft_indices* shape, weft_type type,
                        const weft_options* options, weft_layouts* layouts) {
  return weft_plan_layouts(c_comm(comm), *shape, type, options, layouts);
}

int weft_f_create_convolution(weft_plan** plan, MPI_Fint comm, const weft_indices* shape,
                              weft_type type, weft_domain domain, const weft_operations* operations,
                              const weft_options* options) {
  return weft_create_convolution(plan, c_comm(comm), *shape, type, domain, *operations, options);
}

int weft_f_create_power_spectrum(weft_plan** plan, MPI_Fint comm, const weft_indices* shape,
                                 weft_type type, const weft_shells* shells,
                                 const weft_options* options) {
  return weft_create_power_spectrum(plan, c_comm(comm), *shape, type, shells, options);
}

int weft_f_create_redistribution(weft_plan** plan, MPI_Fint comm, const weft_box* whole,
                                 const weft_element* element, const weft_placement* input,
                                 const weft_placement* output, const weft_options* options) {
  return weft_create_redistribution(plan, c_comm(comm), whole, *element, input, output, options);
}

int weft_f_create_halo(weft_plan** plan, MPI_Fint comm, const weft_box* whole,
                       const weft_element* element, const weft_placement* array,
                       const weft_indices* widths, const weft_indices* periodic_axes,
                       const weft_options* options) {
  return weft_create_halo(plan, c_comm(comm), whole, *element, array, *widths, *periodic_axes,
                          options);
}

int weft_f_create_workspace(weft_workspace** workspace, MPI_Fint comm, size_t bytes,
                            weft_device device, weft_transport transport) {
  return weft_create_workspace(workspace, c_comm(comm), bytes, device, transport);
}

int weft_f_copy_array(MPI_Fint comm, const weft_buffer* source, const weft_buffer* destination) {
  return weft_copy_array(c_comm(comm), *source, *destination);
}

int weft_f_initialize_device(MPI_Fint comm, weft_device device, int required, int number) {
  return weft_initialize_device(c_comm(comm), device, required, number);
}

int weft_f_get_obstacle(MPI_Fint comm, weft_device device, weft_choice choice, int value,
                        const char** text) {
  return weft_get_obstacle(c_comm(comm), device, choice, value, text);
}

int weft_f_create_sparse(weft_sparse** sparse, MPI_Fint comm, weft_sparse_algorithm algorithm) {
  return weft_create_sparse(sparse, c_comm(comm), algorithm);
}

/* `converted` has room for a pointer. Returns the datatype's extent, or 0. */
size_t weft_f_convert_datatype(MPI_Fint datatype, MPI_Datatype* converted) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  *converted = MPI_Type_f2c(datatype);
  if (*converted != MPI_DATATYPE_NULL) MPI_Type_get_extent(*converted, &lower, &extent);
  return extent > 0 ? (size_t)extent : 0;
}

int weft_f_inspect_file(MPI_Fint comm, const char* location, const weft_file_options* options,
                        weft_file_info* info) {
  return weft_inspect_file(c_comm(comm), location, options, info);
}

int weft_f_transfer_file(MPI_Fint comm, const char* location, const weft_buffer* array,
                         const weft_file_options* options, int writes) {
  return (writes ? weft_write_array : weft_read_array)(c_comm(comm), location, *array, options);
}
