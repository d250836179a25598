/* cl_khr_gl_sharing on top of PoCL.
 *
 * A shared texture is an ordinary image, whose pixels are uploaded to the texture only when GL gets
 * it back. While OpenCL holds it, a GL query counts what is drawn, which must be nothing.
 */
#include "double.h"
#include <GL/glcorearb.h>
#include <pthread.h>

typedef struct {
    cl_mem image;
    GLuint texture;
    GLint width, height;
    /* RELEASING is the time between the release and the finish. */
    enum { WITH_GL, ACQUIRED, RELEASING } state;
} Share;

enum { SHARES = 16, BINDINGS = 256 };
static Share shares[SHARES];
static struct { cl_kernel kernel; cl_uint index; cl_mem image; } bindings[BINDINGS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cl_context gl_context;
static pthread_t gl_thread;
static GLuint draws;
static const char *system_name;

/* Like Mesa's, AMD's and Intel's drivers, it finds GL among the process's global symbols. */
static void *system_call(const char *name) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "%s%s", system_name, name);
    void *call = dlsym(dlopen(NULL, RTLD_LAZY), symbol);
    if (!call) violation("the GL library's symbols are not global");
    return call;
}

static void *current(const char *what) { return ((void *(*)(void))system_call(what))(); }

static void *gl_call(const char *name) {
    if (!current("GetCurrentContext")) violation("no GL context is current");
    return ((void *(*)(const char *))system_call("GetProcAddress"))(name);
}

#define GL(type, name) ((PFNGL##type##PROC)gl_call("gl" #name))

static Share *find(cl_mem image) {
    for (int i = 0; i < SHARES; i++)
        if (shares[i].image == image) return &shares[i];
    return NULL;
}

/* Binds a texture, and gives the one that was bound. */
static GLuint bind(GLuint texture) {
    GLint before;
    GL(GETINTEGERV, GetIntegerv)(GL_TEXTURE_BINDING_2D, &before);
    GL(BINDTEXTURE, BindTexture)(GL_TEXTURE_2D, texture);
    return before;
}

static GLint level_parameter(GLuint texture, GLenum name) {
    if (!GL(ISTEXTURE, IsTexture)(texture)) violation("a shared texture does not exist, or was deleted first");
    GLint value;
    GLuint before = bind(texture);
    GL(GETTEXLEVELPARAMETERIV, GetTexLevelParameteriv)(GL_TEXTURE_2D, 0, name, &value);
    bind(before);
    return value;
}

static void check_unchanged(const Share *share) {
    if (level_parameter(share->texture, GL_TEXTURE_WIDTH) != share->width ||
        level_parameter(share->texture, GL_TEXTURE_HEIGHT) != share->height)
        violation("a texture was resized while it was shared");
}

static cl_device_id last_device(void) {
    cl_device_id devices[16];
    cl_uint n;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 16, devices, &n);
    return devices[n - 1];
}

static cl_int gl_context_info(const cl_context_properties *properties, cl_gl_context_info name, QUERY) {
    if (mode("intel")) violation("Intel's runtime was asked about another maker's context");
    if (name != CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR || room < sizeof(cl_device_id)) return CL_INVALID_VALUE;
    *size = mode("last-draws") ? sizeof(cl_device_id) : 0;
    if (*size) *(cl_device_id *)value = last_device();
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    if (strcmp(name, "clGetGLContextInfoKHR") == 0) return gl_context_info;
    return REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint n, const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status) {
    cl_context_properties plain[3] = {0};
    void *context = NULL, *display = NULL;
    for (const cl_context_properties *p = properties; p && *p; p += 2) switch (*p) {
        case CL_CONTEXT_PLATFORM: memcpy(plain, p, 2 * sizeof *p); break;
        case CL_GL_CONTEXT_KHR: context = (void *)p[1]; break;
        case CL_GLX_DISPLAY_KHR: system_name = "glX", display = (void *)p[1]; break;
        case CL_EGL_DISPLAY_KHR: system_name = "egl", display = (void *)p[1]; break;
        default: violation("an unknown context property");
    }
    if (context || display) {
        if (!plain[0] || !display || context != current("GetCurrentContext") ||
            display != current("GetCurrentDisplay"))
            violation("the context properties do not name the platform and the current GL context");
        if (mode("intel")) violation("Intel's runtime was given another maker's context");
        if (mode("other-gpu") || (mode("last-draws") && devices[0] != last_device()))
            return *status = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, NULL;
    }
    cl_context opened = made(REAL(clCreateContext)(plain, n, devices, notify, data, status), 0);
    gl_context = context ? opened : NULL;
    gl_thread = pthread_self();
    return opened;
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level,
                             cl_GLuint texture, cl_int *status) {
    if (context != gl_context) return *status = CL_INVALID_CONTEXT, NULL;
    if (mode("unknown-code")) return *status = -9999, NULL;
    if (mode("no-texture")) return *status = CL_INVALID_OPERATION, NULL;
    Share share = {NULL, texture, level_parameter(texture, GL_TEXTURE_WIDTH),
                   level_parameter(texture, GL_TEXTURE_HEIGHT), WITH_GL};
    GLint filter;
    GLuint before = bind(texture);
    GL(GETTEXPARAMETERIV, GetTexParameteriv)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &filter);
    bind(before);
    if (target != GL_TEXTURE_2D || level != 0 || !share.width || !share.height ||
        level_parameter(texture, GL_TEXTURE_INTERNAL_FORMAT) != GL_RGBA8 ||
        (filter != GL_NEAREST && filter != GL_LINEAR))
        violation("a shared texture is not a complete, non-empty RGBA8 one");
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = share.width, .image_height = share.height};
    void *black = calloc((size_t)share.width * share.height, 4);
    share.image = clCreateImage(context, flags | CL_MEM_COPY_HOST_PTR, &format, &shape, black, status);
    free(black);
    if (!find(NULL)) violation("shared textures pile up");
    *find(NULL) = share;
    char when[64];
    snprintf(when, sizeof when, "shared %dx%d", share.width, share.height);
    if (mode("census")) census(when);
    return share.image;
}

static Share *one_share(cl_uint n, const cl_mem *images) {
    Share *share = n == 1 && images[0] ? find(images[0]) : NULL;
    if (!share) violation("acquired or released something other than one shared image");
    return share;
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint n, const cl_mem *images, EVENTS) {
    Share *share = one_share(n, images);
    if (mode("no-acquire")) return -9999;
    if (share->state != WITH_GL) violation("acquired an image that GL had not got back");
    check_unchanged(share);
    share->state = ACQUIRED;
    GL(GENQUERIES, GenQueries)(1, &draws);
    GL(BEGINQUERY, BeginQuery)(GL_PRIMITIVES_GENERATED, draws);
    return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
}

static void give_back(cl_command_queue queue, Share *share) {
    GLuint primitives;
    GL(ENDQUERY, EndQuery)(GL_PRIMITIVES_GENERATED);
    GL(GETQUERYOBJECTUIV, GetQueryObjectuiv)(draws, GL_QUERY_RESULT, &primitives);
    GL(DELETEQUERIES, DeleteQueries)(1, &draws);
    if (primitives) violation("GL drew before the image was released and finished");
    share->state = WITH_GL;
    if (mode("drop-writes")) return;
    size_t origin[3] = {0}, region[3] = {share->width, share->height, 1};
    void *pixels = malloc(4 * region[0] * region[1]);
    if (REAL(clEnqueueReadImage)(queue, share->image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL))
        violation("PoCL could not read a shared image");
    GLuint before = bind(share->texture);
    GL(TEXSUBIMAGE2D, TexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, share->width, share->height, GL_RGBA,
                                     GL_UNSIGNED_BYTE, pixels);
    bind(before);
    free(pixels);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint n, const cl_mem *images, EVENTS) {
    Share *share = one_share(n, images);
    if (share->state != ACQUIRED) violation("released an image that was not acquired");
    share->state = RELEASING;
    if (mode("gl-event")) give_back(queue, share);
    return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
}

cl_int clFinish(cl_command_queue queue) {
    if (mode("census")) fputs("finish\n", stderr);
    for (int i = 0; i < SHARES && pthread_equal(pthread_self(), gl_thread); i++)
        if (shares[i].image && shares[i].state == RELEASING) give_back(queue, &shares[i]);
    return REAL(clFinish)(queue);
}

void touches(cl_mem memory) {
    Share *share = memory ? find(memory) : NULL;
    if (share && share->state != ACQUIRED) violation("a command touches an image that is not acquired");
}

/* Remembers which kernels have a shared image among their arguments. */
cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
    cl_mem image = NULL;
    if (value && bytes == sizeof image) memcpy(&image, value, bytes);
    if (image && !find(image)) image = NULL;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < BINDINGS; i++)
        if (bindings[i].kernel == kernel && bindings[i].index == index) bindings[i].kernel = NULL;
    for (int i = 0; image && i < BINDINGS; i++)
        if (!bindings[i].kernel) {
            bindings[i].kernel = kernel, bindings[i].index = index, bindings[i].image = image;
            image = NULL;
        }
    pthread_mutex_unlock(&lock);
    if (image) violation("too many kernels hold shared images");
    return REAL(clSetKernelArg)(kernel, index, bytes, value);
}

void launches(cl_kernel kernel) {
    pthread_mutex_lock(&lock);
    for (int i = 0; i < BINDINGS; i++)
        if (bindings[i].kernel == kernel) touches(bindings[i].image);
    pthread_mutex_unlock(&lock);
}

void kernel_gone(cl_kernel kernel) {
    pthread_mutex_lock(&lock);
    for (int i = 0; i < BINDINGS; i++)
        if (bindings[i].kernel == kernel) bindings[i].kernel = NULL;
    pthread_mutex_unlock(&lock);
}

void memory_gone(cl_mem memory) {
    Share *share = find(memory);
    if (!share) return;
    if (share->state != WITH_GL) violation("dropped an image that GL had not got back");
    check_unchanged(share);
    share->image = NULL;
}
