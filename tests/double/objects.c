/* Counts every object that the program holds, and fails on any that is left at exit. */
#include "double.h"
#include <pthread.h>
#include <unistd.h>

enum { CAPACITY = 1 << 16 };
static struct { void *object; size_t bytes; } live[CAPACITY];
static size_t count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool mode(const char *word) {
    const char *words = getenv("DOUBLE");
    return words && strstr(words, word);
}

void violation(const char *what) {
    fprintf(stderr, "double: %s\n", what);
    _exit(97);
}

void *made(void *object, size_t bytes) {
    if (!object) return NULL;
    pthread_mutex_lock(&lock);
    if (count == CAPACITY) violation("objects pile up");
    live[count].object = object;
    live[count++].bytes = bytes;
    pthread_mutex_unlock(&lock);
    return object;
}

static void gone(void *object) {
    pthread_mutex_lock(&lock);
    size_t i = count;
    while (i > 0 && live[i - 1].object != object) i--;
    if (i == 0) violation("released an object that is not held");
    live[i - 1] = live[--count];
    if (count == 0) fputs("double: all released\n", stderr);
    pthread_mutex_unlock(&lock);
}

void census(const char *when) {
    size_t bytes = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < count; i++) bytes += live[i].bytes;
    fprintf(stderr, "%s: %zu %zu (objects and bytes)\n", when, count, bytes);
    pthread_mutex_unlock(&lock);
}

__attribute__((destructor)) static void check_leaks(void) {
    if (count == 0) return;
    census("at exit");
    violation("objects leaked");
}

#define RELEASE(name, type, also) \
    cl_int name(type object) { also; gone(object); return REAL(name)(object); }
RELEASE(clReleaseContext, cl_context, )
RELEASE(clReleaseCommandQueue, cl_command_queue, )
RELEASE(clReleaseProgram, cl_program, )
RELEASE(clReleaseEvent, cl_event, )
RELEASE(clReleaseKernel, cl_kernel, kernel_gone(object))
RELEASE(clReleaseMemObject, cl_mem, memory_gone(object))

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status) {
    return made(REAL(clCreateCommandQueue)(context, device, properties, status), 0);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint n, const char **texts,
                                     const size_t *lengths, cl_int *status) {
    return made(REAL(clCreateProgramWithSource)(context, n, texts, lengths, status), 0);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint n, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *each, cl_int *status) {
    return made(REAL(clCreateProgramWithBinary)(context, n, devices, lengths, binaries, each, status), 0);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
    return made(REAL(clCreateKernel)(program, name, status), 0);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *status) {
    if ((*status = check_allocation(bytes, 0))) return NULL;
    return made(REAL(clCreateBuffer)(context, flags, bytes, host, status), bytes);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *host, cl_int *status) {
    size_t width = shape->image_width, height = shape->image_height;
    size_t bytes = width * height * (format->image_channel_data_type == CL_FLOAT ? 16 : 4);
    if ((*status = check_allocation(bytes, width > height ? width : height))) return NULL;
    return made(REAL(clCreateImage)(context, flags, format, shape, host, status), bytes);
}

/* Commands give events, and some touch an image that may be shared. */
static cl_int enqueued(cl_int status, cl_event *event) {
    if (status == CL_SUCCESS && event) made(*event, 0);
    return status;
}

#define LIST(...) __VA_ARGS__
#define COMMAND(name, parameters, arguments, check)                                          \
    cl_int name(cl_command_queue queue, LIST parameters, EVENTS) {                           \
        check;                                                                               \
        return enqueued(REAL(name)(queue, LIST arguments, waits, wait_list, event), event);  \
    }
typedef const size_t *Sizes;

COMMAND(clEnqueueReadBuffer, (cl_mem m, cl_bool b, size_t at, size_t n, void *p), (m, b, at, n, p), )
COMMAND(clEnqueueWriteBuffer, (cl_mem m, cl_bool b, size_t at, size_t n, const void *p), (m, b, at, n, p), )
COMMAND(clEnqueueFillBuffer, (cl_mem m, const void *p, size_t each, size_t at, size_t n), (m, p, each, at, n), )
COMMAND(clEnqueueCopyBuffer, (cl_mem a, cl_mem b, size_t from, size_t to, size_t n), (a, b, from, to, n), )
COMMAND(clEnqueueUnmapMemObject, (cl_mem m, void *p), (m, p), )
COMMAND(clEnqueueReadImage, (cl_mem m, cl_bool b, Sizes at, Sizes n, size_t row, size_t slice, void *p),
        (m, b, at, n, row, slice, p), touches(m))
COMMAND(clEnqueueWriteImage, (cl_mem m, cl_bool b, Sizes at, Sizes n, size_t row, size_t slice, const void *p),
        (m, b, at, n, row, slice, p), touches(m))
COMMAND(clEnqueueCopyImageToBuffer, (cl_mem a, cl_mem b, Sizes from, Sizes n, size_t to), (a, b, from, n, to),
        touches(a))
COMMAND(clEnqueueCopyBufferToImage, (cl_mem a, cl_mem b, size_t from, Sizes to, Sizes n), (a, b, from, to, n),
        touches(b))
COMMAND(clEnqueueNDRangeKernel, (cl_kernel k, cl_uint n, Sizes at, Sizes global, Sizes local),
        (k, n, at, global, local),
        launches(k); cl_int refusal = check_launch(k, n, global, local); if (refusal) return refusal;
        if (is_skipped(k)) return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event))

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, EVENTS) {
    return enqueued(REAL(clEnqueueMarkerWithWaitList)(queue, waits, wait_list, event), event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, cl_map_flags flags,
                         size_t at, size_t n, EVENTS, cl_int *status) {
    void *mapped = REAL(clEnqueueMapBuffer)(queue, memory, blocking, flags, at, n, waits, wait_list, event, status);
    enqueued(*status, event);
    return mapped;
}
