/* What the device says of itself, and the launches and allocations that it refuses. */
#include "double.h"
#include <stdatomic.h>
#include <unistd.h>

enum { LEAST_ALLOCATION = 128 << 20, LEAST_SIDE = 8192, LEAST_LOCAL_MEMORY = 32 << 10 };

static cl_int answer(const void *data, size_t bytes, QUERY) {
    if (size) *size = bytes;
    if (value && room < bytes) return CL_INVALID_VALUE;
    if (value) memcpy(value, data, bytes);
    return CL_SUCCESS;
}

#define ANSWER(type, ...) return answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, value, size)

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, QUERY) {
    if (name == CL_DEVICE_EXTENSIONS) {
        char list[8192] = "";
        if (!mode("minimum-limits")) REAL(clGetDeviceInfo)(device, name, sizeof list - 32, list, NULL);
        strcat(list, mode("gl-event") ? " cl_khr_gl_event" : " cl_khr_gl_sharing");
        return answer(list, strlen(list) + 1, room, value, size);
    }
    if (name == CL_DEVICE_PROFILE && mode("embedded")) return answer("EMBEDDED_PROFILE", 17, room, value, size);
    if (mode("minimum-limits")) switch (name) {
        case CL_DEVICE_MAX_WORK_GROUP_SIZE: ANSWER(size_t, 1);
        case CL_DEVICE_MAX_WORK_ITEM_SIZES: ANSWER(size_t, 1, 1, 1);
        case CL_DEVICE_IMAGE2D_MAX_WIDTH:
        case CL_DEVICE_IMAGE2D_MAX_HEIGHT: ANSWER(size_t, LEAST_SIDE);
        case CL_DEVICE_MAX_PARAMETER_SIZE: ANSWER(size_t, 1024);
        case CL_DEVICE_MAX_MEM_ALLOC_SIZE: ANSWER(cl_ulong, LEAST_ALLOCATION);
        case CL_DEVICE_GLOBAL_MEM_SIZE: ANSWER(cl_ulong, 4 * LEAST_ALLOCATION);
        case CL_DEVICE_LOCAL_MEM_SIZE: ANSWER(cl_ulong, LEAST_LOCAL_MEMORY);
        case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: ANSWER(cl_ulong, 64 << 10);
        case CL_DEVICE_MAX_CONSTANT_ARGS:
        case CL_DEVICE_MAX_WRITE_IMAGE_ARGS: ANSWER(cl_uint, 8);
        case CL_DEVICE_DOUBLE_FP_CONFIG: ANSWER(cl_device_fp_config, 0);
    }
    return REAL(clGetDeviceInfo)(device, name, room, value, size);
}

static bool groups_of_one(void) { return mode("minimum-limits") || mode("heavy-kernels"); }

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, QUERY) {
    bool group = name == CL_KERNEL_WORK_GROUP_SIZE || name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
    if (group && groups_of_one()) ANSWER(size_t, 1);
    return REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, value, size);
}

cl_int check_allocation(size_t bytes, size_t longest_side) {
    if (!mode("minimum-limits")) return CL_SUCCESS;
    if (longest_side > LEAST_SIDE) return CL_INVALID_IMAGE_SIZE;
    return bytes > LEAST_ALLOCATION ? CL_INVALID_BUFFER_SIZE : CL_SUCCESS;
}

/* Whether the file that a variable names exists. */
static bool flagged(const char *variable) {
    const char *path = getenv(variable);
    return path && access(path, F_OK) == 0;
}

cl_int clBuildProgram(cl_program program, cl_uint n, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
    while (flagged("DOUBLE_SLOW")) usleep(10000);
    return REAL(clBuildProgram)(program, n, devices, options, notify, data);
}

cl_int check_launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local) {
    static atomic_flag has_lost;
    if (flagged("DOUBLE_LOST") && !(mode("lose-one") && atomic_flag_test_and_set(&has_lost))) return CL_OUT_OF_RESOURCES;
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
