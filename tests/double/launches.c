/* Builds and launches that are slow, fail, do nothing or tell the wrong time. */
#include "double.h"
#include <stdatomic.h>
#include <unistd.h>

/* Whether the file that a variable names exists. */
static bool flagged(const char *variable) {
    const char *path = getenv(variable);
    return path && access(path, F_OK) == 0;
}

cl_int clBuildProgram(cl_program program, cl_uint n, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
    if (mode("soft-fma") && options && strstr(options, "-DFAST_FMA=1")) violation("the program counts on a fast fma");
    while (flagged("DOUBLE_SLOW")) usleep(10000);
    return REAL(clBuildProgram)(program, n, devices, options, notify, data);
}

static bool is_named(cl_kernel kernel, const char *wanted) {
    char name[64] = "";
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return strcmp(name, wanted) == 0;
}

cl_int check_launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local) {
    static atomic_flag has_lost;
    if (flagged("DOUBLE_LOST") && !(mode("lose-one") && atomic_flag_test_and_set(&has_lost))) return CL_OUT_OF_RESOURCES;
    if ((mode("slow-ticks") || mode("constant-times")) && is_named(kernel, "megakernel")) {
        fputs("megakernel\n", stderr);
        usleep(60000);
    }
    bool least = mode("minimum-limits");
    for (cl_uint i = 0; i < dimensions; i++) {
        /* Later versions of OpenCL allow the first two. */
        if (global[i] == 0) return CL_INVALID_GLOBAL_WORK_SIZE;
        if (local && global[i] % local[i]) return CL_INVALID_WORK_GROUP_SIZE;
        if (local && groups_of_one() && local[i] > 1) return CL_INVALID_WORK_GROUP_SIZE;
    }
    cl_ulong bytes = 0;
    if (least) REAL(clGetKernelWorkGroupInfo)(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    return bytes > LEAST_LOCAL_MEMORY ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

bool is_skipped(cl_kernel kernel) {
    static atomic_flag has_skipped;
    const char *name = getenv("DOUBLE_SKIP");
    return name && is_named(kernel, name) && !atomic_flag_test_and_set(&has_skipped);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, QUERY) {
    cl_int status = REAL(clGetEventProfilingInfo)(event, name, room, value, size);
    if (status || !value) return status;
    if (mode("slow-ticks")) *(cl_ulong *)value /= 41.67;
    if (mode("constant-times")) *(cl_ulong *)value = name - CL_PROFILING_COMMAND_QUEUED;
    return status;
}
