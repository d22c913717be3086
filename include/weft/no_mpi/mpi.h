#pragma once

/* Stands in for MPI's header in a build without MPI. This is an MPI that never starts, and Weft
   calls no more of MPI than that while it works on MPI_COMM_SELF. */

#include <stddef.h>
#include <string.h>

#define WEFT_NO_MPI                                                                           \
  "this build of Weft has no MPI, so it runs on one process; install MPI (libopenmpi-dev on " \
  "Debian) and build Weft from source, as with pip install \"weft[mpi] @ git+URL\" or cmake " \
  "-DWEFT_WITH_MPI=ON"

typedef int MPI_Comm, MPI_Datatype, MPI_Errhandler, MPI_Fint, MPI_Group, MPI_Op, MPI_Request,
    MPI_Win;
typedef ptrdiff_t MPI_Aint;
typedef struct MPI_Status {
  int MPI_SOURCE;
  int MPI_TAG;
} MPI_Status;

/* clang-format off */
static const int
    MPI_SUCCESS = 0, MPI_ANY_SOURCE = 1, MPI_BYTE = 2, MPI_CART = 3, MPI_CHAR = 4,
    MPI_COMM_NULL = 0, MPI_COMM_SELF = 6, MPI_COMM_TYPE_SHARED = 7, MPI_COMM_WORLD = 8,
    MPI_CONGRUENT = 9, MPI_DATATYPE_NULL = 0, MPI_DOUBLE = 11, MPI_ERRHANDLER_NULL = 0,
    MPI_ERRORS_RETURN = 13, MPI_GROUP_NULL = 0, MPI_IDENT = 15, MPI_INFO_NULL = 0, MPI_INT = 17,
    MPI_INT64_T = 18, MPI_KEYVAL_INVALID = 19, MPI_MAX = 20, MPI_MIN = 21, MPI_MODE_NOCHECK = 22,
    MPI_PROC_NULL = 23, MPI_REPLACE = 24, MPI_REQUEST_NULL = 0, MPI_SUM = 26, MPI_UNDEFINED = 27,
    MPI_UNEQUAL = 28, MPI_WIN_NULL = 0, MPI_THREAD_SINGLE = 0, MPI_THREAD_FUNNELED = 1,
    MPI_THREAD_SERIALIZED = 2, MPI_THREAD_MULTIPLE = 3, MPI_MAX_ERROR_STRING = 256,
    MPI_ANY_TAG = 29;
/* clang-format on */
#define MPI_COMM_NULL_COPY_FN NULL
#define MPI_IN_PLACE NULL
#define MPI_STATUSES_IGNORE NULL

static inline int MPI_Initialized(int* flag) { return *flag = 0; }
static inline int MPI_Finalized(int* flag) { return *flag = 0; }
static inline int MPI_Finalize(void) { return 1; }
static inline MPI_Comm MPI_Comm_f2c(MPI_Fint comm) { return comm; }
static inline MPI_Datatype MPI_Type_f2c(MPI_Fint type) { return type; }

static inline int MPI_Error_string(int code, char* text, int* length) {
  (void)code;
  memcpy(text, WEFT_NO_MPI, sizeof WEFT_NO_MPI);
  *length = sizeof WEFT_NO_MPI - 1;
  return MPI_SUCCESS;
}

/* Every other call fails. The compiler cannot look into a weak function, so it does not warn of
   the results that this one leaves unset. */
#if defined(__cplusplus) || __STDC_VERSION__ > 201710L
__attribute__((weak)) int weft_missing_mpi(...) { return 1; }
#else
__attribute__((weak)) int weft_missing_mpi() { return 1; }
#endif
#define MPI_Abort weft_missing_mpi
#define MPI_Allreduce weft_missing_mpi
#define MPI_Alltoallv weft_missing_mpi
#define MPI_Barrier weft_missing_mpi
#define MPI_Bcast weft_missing_mpi
#define MPI_Cancel weft_missing_mpi
#define MPI_Cart_get weft_missing_mpi
#define MPI_Cartdim_get weft_missing_mpi
#define MPI_Comm_compare weft_missing_mpi
#define MPI_Comm_create_group weft_missing_mpi
#define MPI_Comm_create_keyval weft_missing_mpi
#define MPI_Comm_delete_attr weft_missing_mpi
#define MPI_Comm_dup weft_missing_mpi
#define MPI_Comm_free weft_missing_mpi
#define MPI_Comm_free_keyval weft_missing_mpi
#define MPI_Comm_get_attr weft_missing_mpi
#define MPI_Comm_get_errhandler weft_missing_mpi
#define MPI_Comm_group weft_missing_mpi
#define MPI_Comm_rank weft_missing_mpi
#define MPI_Comm_set_attr weft_missing_mpi
#define MPI_Comm_set_errhandler weft_missing_mpi
#define MPI_Comm_size weft_missing_mpi
#define MPI_Comm_split_type weft_missing_mpi
#define MPI_Comm_test_inter weft_missing_mpi
#define MPI_Errhandler_free weft_missing_mpi
#define MPI_Get_count weft_missing_mpi
#define MPI_Group_compare weft_missing_mpi
#define MPI_Group_free weft_missing_mpi
#define MPI_Iallgather weft_missing_mpi
#define MPI_Iallreduce weft_missing_mpi
#define MPI_Ialltoallv weft_missing_mpi
#define MPI_Ibarrier weft_missing_mpi
#define MPI_Init_thread weft_missing_mpi
#define MPI_Iprobe weft_missing_mpi
#define MPI_Irecv weft_missing_mpi
#define MPI_Ireduce_scatter_block weft_missing_mpi
#define MPI_Is_thread_main weft_missing_mpi
#define MPI_Isend weft_missing_mpi
#define MPI_Issend weft_missing_mpi
#define MPI_Pack weft_missing_mpi
#define MPI_Query_thread weft_missing_mpi
#define MPI_Recv_init weft_missing_mpi
#define MPI_Request_free weft_missing_mpi
#define MPI_Rget_accumulate weft_missing_mpi
#define MPI_Send_init weft_missing_mpi
#define MPI_Start weft_missing_mpi
#define MPI_Startall weft_missing_mpi
#define MPI_Test weft_missing_mpi
#define MPI_Test_cancelled weft_missing_mpi
#define MPI_Testall weft_missing_mpi
#define MPI_Topo_test weft_missing_mpi
#define MPI_Type_commit weft_missing_mpi
#define MPI_Type_contiguous weft_missing_mpi
#define MPI_Type_create_hvector weft_missing_mpi
#define MPI_Type_create_struct weft_missing_mpi
#define MPI_Type_free weft_missing_mpi
#define MPI_Type_get_extent weft_missing_mpi
#define MPI_Type_get_true_extent weft_missing_mpi
#define MPI_Type_size weft_missing_mpi
#define MPI_Unpack weft_missing_mpi
#define MPI_Wait weft_missing_mpi
#define MPI_Waitall weft_missing_mpi
#define MPI_Win_allocate weft_missing_mpi
#define MPI_Win_flush weft_missing_mpi
#define MPI_Win_free weft_missing_mpi
#define MPI_Win_lock_all weft_missing_mpi
#define MPI_Win_set_errhandler weft_missing_mpi
#define MPI_Win_sync weft_missing_mpi
#define MPI_Win_unlock_all weft_missing_mpi
