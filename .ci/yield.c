// Preloaded into the ranks of MPICH, whose waits never give up the core. With more ranks than
// cores, each message would otherwise take a time slice.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void* worker) {
  static _Thread_local unsigned (*progress)(void*);
  static _Thread_local unsigned idle;
  if (!progress) *(void**)&progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
  const unsigned events = progress(worker);
  if (events == 0 && ++idle % 16 == 0) sched_yield();
  return events;
}
