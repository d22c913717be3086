/* Copies an array section of any type and rank, which Fortran 2008 cannot say in one procedure. */
#include <stdint.h>
#include <string.h>

/* As in shapes.f90. */
typedef struct array_form {
  char* first;
  int64_t rank, element_bytes, extents[9], strides[9];
} array_form;

/* Returns the end of what it has copied in `dense`. */
static char* copy_part(const array_form* form, int64_t axis, char* part, char* dense, int back) {
  if (axis < 0 || (axis == 0 && form->strides[0] == form->element_bytes)) {
    const size_t bytes = (size_t)(form->element_bytes * (axis == 0 ? form->extents[0] : 1));
    memcpy(back ? part : dense, back ? dense : part, bytes);
    return dense + bytes;
  }
  for (int64_t i = 0; i < form->extents[axis]; ++i) {
    dense = copy_part(form, axis - 1, part + i * form->strides[axis], dense, back);
  }
  return dense;
}

void weft_f_copy_section(const array_form* form, void* dense, int back) {
  copy_part(form, form->rank - 1, form->first, dense, back);
}
