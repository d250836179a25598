/* Lets Oclgrind 21.10 run claro with every check on. Like the double, it stands before the real loader.
 *
 * - Its check for uninitialised values keeps a pool for each thread that has made a context, and
 *   crashes on any other. Nor does it lock anything. So each thread makes one, and calls take turns.
 * - That check forgets the rest of a buffer when a part is written, and a fill is many such writes.
 *   So both become writes of the whole buffer.
 * - It also crashes on a shuffle with an undefined lane, which any float3 has. So each program is
 *   built again from its own bitcode, with lane 0 in their place.
 * - It writes a program's binary anew for each query, and a build in between makes that longer than
 *   it said. So the binary is kept from the query for its size.
 * - The tables of albedos would take it hours. Where the file that ALBEDOS names exists, only a few
 *   entries are computed, and the file gives the tables. Otherwise they are saved to it.
 */
#include "double.h"
#include <pthread.h>

enum { SHEET = 32 * 32, SHEET_BYTES = 8 * SHEET };

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local cl_context own_context;
/* The arguments of the last tabulating kernel. */
static _Thread_local cl_mem tables;
static _Thread_local cl_uint first_sheet;

static void take_turn(void) {
    pthread_mutex_lock(&turn);
    if (!own_context) own_context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
}

static void need(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "oclgrind.c: cannot %s\n", what);
    abort();
}

#define LIST(...) __VA_ARGS__
#define IN_TURN(type, name, parameters, arguments, then) \
    type name parameters {                               \
        take_turn();                                     \
        type result = REAL(name) arguments;              \
        then;                                            \
        pthread_mutex_unlock(&turn);                     \
        return result;                                   \
    }
/* Oclgrind runs a command on the thread that waits for it. */
#define COMMAND(name, parameters, arguments)                                 \
    IN_TURN(cl_int, name, (cl_command_queue queue, LIST parameters, EVENTS), \
            (queue, LIST arguments, waits, wait_list, event), REAL(clFinish)(queue))
typedef const size_t *Sizes;

IN_TURN(cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags f, size_t n, void *h, cl_int *s), (c, f, n, h, s), )
IN_TURN(cl_mem, clCreateImage,
        (cl_context c, cl_mem_flags f, const cl_image_format *t, const cl_image_desc *d, void *h, cl_int *s),
        (c, f, t, d, h, s), )
IN_TURN(cl_int, clReleaseMemObject, (cl_mem m), (m), )
/* Out of turn, these would run the command that another thread is running. */
IN_TURN(cl_int, clFlush, (cl_command_queue q), (q), )
IN_TURN(cl_int, clFinish, (cl_command_queue q), (q), )
IN_TURN(cl_int, clWaitForEvents, (cl_uint n, const cl_event *e), (n, e), )
COMMAND(clEnqueueReadBuffer, (cl_mem m, cl_bool b, size_t at, size_t n, void *p), (m, b, at, n, p))
COMMAND(clEnqueueReadImage, (cl_mem m, cl_bool b, Sizes at, Sizes n, size_t row, size_t slice, void *p),
        (m, b, at, n, row, slice, p))
COMMAND(clEnqueueWriteImage, (cl_mem m, cl_bool b, Sizes at, Sizes n, size_t row, size_t slice, const void *p),
        (m, b, at, n, row, slice, p))
COMMAND(clEnqueueCopyBufferToImage, (cl_mem a, cl_mem b, size_t from, Sizes to, Sizes n), (a, b, from, to, n))

IN_TURN(cl_program, clCreateProgramWithBinary,
        (cl_context c, cl_uint n, const cl_device_id *d, Sizes sizes, const unsigned char **b, cl_int *each, cl_int *s),
        (c, n, d, sizes, b, each, s), )

cl_int clGetProgramInfo(cl_program program, cl_program_info name, QUERY) {
    static _Thread_local unsigned char *binary;
    static _Thread_local size_t bytes;
    if (name == CL_PROGRAM_BINARIES && value) {
        memcpy(*(void **)value, binary, bytes);
        return CL_SUCCESS;
    }
    take_turn();
    cl_int status = REAL(clGetProgramInfo)(program, name, room, value, size);
    if (name == CL_PROGRAM_BINARY_SIZES && value && status == CL_SUCCESS) {
        binary = realloc(binary, bytes = *(size_t *)value);
        status = REAL(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    }
    pthread_mutex_unlock(&turn);
    return status;
}

/* Each program, and the one whose kernels stand in for its own. */
static struct { cl_program asked, mended; } programs[256];
static size_t program_count;

static cl_program mend(cl_program program, cl_device_id device) {
    size_t size = 0;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    size_t room = 2 * size;
    unsigned char *bitcode = malloc(room);
    REAL(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof bitcode, &bitcode, NULL);
    FILE *file = tmpfile();
    need(file && fwrite(bitcode, 1, size, file) == size && fseek(file, 0, SEEK_SET) == 0, "save the bitcode");
    char command[512];
    const char *clang = "clang --target=spir64 -Wno-override-module -Xclang -disable-llvm-passes -emit-llvm -x ir - -o -";
    snprintf(command, sizeof command, "%s -S </dev/fd/%d | sed -E '/shufflevector/s/i32 (undef|poison)/i32 0/g' | %s -c",
             clang, fileno(file), clang);
    FILE *pipe = popen(command, "r");
    size = fread(bitcode, 1, room, pipe);
    need(pclose(pipe) == 0 && size < room, "mend the bitcode");
    fclose(file);
    cl_context context;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
    cl_program mended =
        REAL(clCreateProgramWithBinary)(context, 1, &device, &size, (const unsigned char **)&bitcode, NULL, NULL);
    need(mended && REAL(clBuildProgram)(mended, 1, &device, "", NULL, NULL) == CL_SUCCESS, "build the bitcode");
    free(bitcode);
    return mended;
}

cl_int clBuildProgram(cl_program program, cl_uint n, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
    take_turn();
    cl_int status = REAL(clBuildProgram)(program, n, devices, options, notify, data);
    /* Not while PoCL fills the tables of albedos through this shim. */
    if (status == CL_SUCCESS && getenv("OCLGRIND_UNINITIALIZED")) {
        need(program_count < sizeof programs / sizeof *programs, "hold more programs");
        programs[program_count].asked = program;
        programs[program_count++].mended = mend(program, *devices);
    }
    pthread_mutex_unlock(&turn);
    return status;
}

static cl_program stand_in(cl_program program) {
    for (size_t i = program_count; i-- > 0;)
        if (programs[i].asked == program) return programs[i].mended;
    return program;
}

IN_TURN(cl_kernel, clCreateKernel, (cl_program p, const char *name, cl_int *s), (stand_in(p), name, s), )

/* Repeats a pattern over a part of a buffer. */
cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t each, size_t at,
                           size_t bytes, EVENTS) {
    take_turn();
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    char *whole = malloc(size);
    need(whole && at + bytes <= size, "write within the buffer");
    if (bytes < size) REAL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, size, whole, 0, NULL, NULL);
    for (size_t done = 0; done < bytes; done += each) memcpy(whole + at + done, pattern, each);
    cl_int status = REAL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, 0, size, whole, waits, wait_list, event);
    free(whole);
    pthread_mutex_unlock(&turn);
    return status;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t at, size_t bytes,
                            const void *data, EVENTS) {
    return clEnqueueFillBuffer(queue, buffer, data, bytes, at, bytes, waits, wait_list, event);
}

static bool tabulates(cl_kernel kernel) {
    char name[64] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return strcmp(name, "tabulate_albedos") == 0;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (tabulates(kernel)) memcpy(index == 0 ? (void *)&tables : &first_sheet, value, size);
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint n, Sizes at, Sizes global, Sizes local,
                     cl_event *event) {
    take_turn();
    cl_int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, n, at, global, local, 0, NULL, event);
    REAL(clFinish)(queue);
    pthread_mutex_unlock(&turn);
    return status;
}

/* Each run of sheets has a file of its own. */
static cl_int tabulate(cl_command_queue queue, cl_kernel kernel, Sizes global, Sizes local, cl_event *event) {
    char path[4096];
    snprintf(path, sizeof path, "%s.%u", getenv("ALBEDOS"), first_sheet);
    size_t sheets = *global / SHEET, at = first_sheet * SHEET_BYTES, bytes = sheets * SHEET_BYTES, one = 1;
    char *run = malloc(bytes);
    FILE *file = fopen(path, "rb");
    cl_int status = CL_SUCCESS;
    if (file) {
        for (size_t sheet = 0; sheet < sheets; sheet += 1 + sheets / 4) {
            size_t entry = sheet * SHEET + (first_sheet + sheet) * 367 % SHEET;
            status |= launch(queue, kernel, 1, &entry, &one, &one, NULL);
        }
        need(fread(run, 1, bytes, file) == bytes, "read the albedos");
        status |= clEnqueueWriteBuffer(queue, tables, CL_TRUE, at, bytes, run, 0, NULL, event);
    } else {
        status |= launch(queue, kernel, 1, NULL, global, local, event);
        status |= clEnqueueReadBuffer(queue, tables, CL_TRUE, at, bytes, run, 0, NULL, NULL);
        need((file = fopen(path, "wb")) && fwrite(run, 1, bytes, file) == bytes, "save the albedos");
    }
    fclose(file);
    free(run);
    return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint n, Sizes at, Sizes global,
                              Sizes local, EVENTS) {
    return tabulates(kernel) ? tabulate(queue, kernel, global, local, event) : launch(queue, kernel, n, at, global, local, event);
}
