/* What the device says of itself, and the allocations that it refuses. */
#include "double.h"
#include <CL/cl_ext.h>

enum { LEAST_ALLOCATION = 128 << 20, LEAST_SIDE = 8192, SMALL_BANK = 2 << 20 };

static cl_int answer(const void *data, size_t bytes, QUERY) {
    if (size) *size = bytes;
    if (value && room < bytes) return CL_INVALID_VALUE;
    if (value) memcpy(value, data, bytes);
    return CL_SUCCESS;
}

#define ANSWER(type, ...) return answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, value, size)
#define ANSWER_TEXT(text) return answer(text, sizeof text, room, value, size)

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, QUERY) {
    if (name == CL_PLATFORM_NAME && mode("intel")) ANSWER_TEXT("Intel(R) OpenCL Graphics");
    return REAL(clGetPlatformInfo)(platform, name, room, value, size);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, QUERY) {
    if (name == CL_DEVICE_EXTENSIONS) {
        char list[8192] = "";
        if (!mode("minimum-limits")) REAL(clGetDeviceInfo)(device, name, sizeof list - 64, list, NULL);
        strcat(list, mode("gl-event") ? " cl_khr_gl_event" : " cl_khr_gl_sharing");
        if (mode("amd-rdna")) strcat(list, " cl_amd_device_attribute_query");
        return answer(list, strlen(list) + 1, room, value, size);
    }
    if (name == CL_DEVICE_PROFILE && mode("embedded")) ANSWER_TEXT("EMBEDDED_PROFILE");
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && mode("small-banks")) ANSWER(cl_ulong, SMALL_BANK);
    if (name == CL_DEVICE_SINGLE_FP_CONFIG && mode("soft-fma")) ANSWER(cl_device_fp_config, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    if (mode("amd-rdna")) switch (name) {
        case CL_DEVICE_NAME: ANSWER_TEXT("gfx1100");
        case CL_DEVICE_BOARD_NAME_AMD: ANSWER_TEXT("Radeon RX 7900 XTX");
        case CL_DEVICE_MAX_COMPUTE_UNITS: ANSWER(cl_uint, 48);
    }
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

bool groups_of_one(void) { return mode("minimum-limits") || mode("heavy-kernels"); }

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, QUERY) {
    bool group = name == CL_KERNEL_WORK_GROUP_SIZE || name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
    if (group && groups_of_one()) ANSWER(size_t, 1);
    return REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, value, size);
}

cl_int check_allocation(size_t bytes, size_t longest_side) {
    if (mode("small-banks") && bytes > SMALL_BANK) return CL_INVALID_BUFFER_SIZE;
    if (!mode("minimum-limits")) return CL_SUCCESS;
    if (longest_side > LEAST_SIDE) return CL_INVALID_IMAGE_SIZE;
    return bytes > LEAST_ALLOCATION ? CL_INVALID_BUFFER_SIZE : CL_SUCCESS;
}
