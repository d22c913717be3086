/* Applies PETSc's FFT matrix and its transpose, which make one plan each. */
#include <math.h>
#include <petscmat.h>

enum { n = 128, row = n + 2 };

/* A weighted sum over the first `columns` of this rank's rows. The rest of a vector is padding. */
static PetscErrorCode print_sum(Vec vector, PetscInt first, PetscInt rows, int columns) {
  const PetscScalar* values;
  double sum = 0;
  PetscCall(VecGetArrayRead(vector, &values));
  for (PetscInt i = 0; i < rows * row; ++i) {
    if (i % row < columns) sum += fabs(values[i]) * (1 + (first * row + i) % 11);
  }
  PetscCall(VecRestoreArrayRead(vector, &values));
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD);
  return PetscPrintf(PETSC_COMM_WORLD, "answers %.15e\n", sum);
}

int main(int argc, char** argv) {
  const PetscInt shape[] = {n, n, n};
  Mat fft;
  Vec x, y, z;
  PetscScalar* values;
  int rank, ranks;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  PetscCheck(ranks > 1, PETSC_COMM_WORLD, PETSC_ERR_SUP, "one rank has another layout");
  const PetscInt block = (n + ranks - 1) / ranks * n;
  const PetscInt first = rank * block;
  const PetscInt rows = PetscMin(block, n * n - first);
  PetscCall(MatCreateFFT(PETSC_COMM_WORLD, 3, shape, MATFFTW, &fft));
  PetscCall(MatCreateVecsFFTW(fft, &x, &y, &z));
  PetscCall(VecGetArray(x, &values));
  for (PetscInt i = 0; i < rows * row; ++i) values[i] = sin(1e-3 * (first * row + i) * (i % 97));
  PetscCall(VecRestoreArray(x, &values));

  for (int round = 0; round < 50; ++round) {
    PetscCall(MatMult(fft, x, y));
    if (round == 0) PetscCall(print_sum(y, first, rows, row));
    PetscCall(MatMultTranspose(fft, y, z));
  }
  PetscCall(print_sum(z, first, rows, n));
  PetscCall(PetscFinalize());
  return 0;
}
