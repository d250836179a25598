/* A strict OpenCL driver for tests: PoCL, with OpenGL sharing added and the rules enforced.
 *
 * It is a shared library that links the real loader, so the calls that it does not define fall
 * through. OPENCL_DYLIB_PATH makes claro load it. A broken rule prints a line that starts with
 * "double:" and ends the process with status 97.
 *
 * The variable DOUBLE holds any of these words:
 *   gl-event        list only cl_khr_gl_event, as NVIDIA does, and need no finishes
 *   other-gpu       clCreateContext gives -1000 for a GL context
 *   last-draws      the last of several devices draws the window, and the others give -1000
 *   unknown-code    clCreateFromGLTexture gives -9999
 *   no-texture      clCreateFromGLTexture gives -59, as PoCL does
 *   no-acquire      clEnqueueAcquireGLObjects gives -9999
 *   drop-writes     every call succeeds, but nothing reaches the texture
 *   minimum-limits  report and enforce the least that OpenCL 1.2 promises
 *   heavy-kernels   every kernel allows groups of only one, though the device allows more
 *   embedded        report the embedded profile
 *   small-banks     report and enforce allocations of 2 MiB at most
 *   slow-ticks      event times are 41.67 times too small, as on Apple Silicon; the megakernel takes 60 ms and is printed
 *   constant-times  the same, with event times that never change, as in older Rusticl
 *   soft-fma        report no fused multiply-add, and refuse a program that counts on one
 *   amd-rdna        name the device as AMD's runtime names a Radeon RX 7900 XTX, with half its compute units
 *   intel           take the platform name of Intel's runtime, and crash when told of a GL context
 *   lose-one        DOUBLE_LOST fails only one launch, and so only one of several devices
 *   census          print the live objects and their bytes whenever a texture is shared, and each clFinish
 * The first launch of the kernel that DOUBLE_SKIP names succeeds, and does nothing.
 * While the file that DOUBLE_LOST names exists, every launch fails as on a lost device.
 * While the file that DOUBLE_SLOW names exists, no program finishes building.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_gl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The loader's own version of a call. */
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
/* The last three parameters of every command. */
#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event
#define QUERY size_t room, void *value, size_t *size

/* objects.c */
bool mode(const char *word);
_Noreturn void violation(const char *what);
void *made(void *object, size_t bytes);
void census(const char *when);

/* sharing.c */
void touches(cl_mem memory);
void launches(cl_kernel kernel);
void kernel_gone(cl_kernel kernel);
void memory_gone(cl_mem memory);

/* launches.c */
cl_int check_launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local);
bool is_skipped(cl_kernel kernel);

/* limits.c */
enum { LEAST_LOCAL_MEMORY = 32 << 10 };
bool groups_of_one(void);
cl_int check_allocation(size_t bytes, size_t longest_side);
