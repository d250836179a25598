/* Shares a texture for one frame, committing the sin that its argument names, if any.
 * It shows that the double catches what it claims to. */
#define GL_GLEXT_PROTOTYPES
#include "double.h"
#include <GL/glx.h>

static void draw(void) { glRectf(-1, -1, 1, 1); }

int main(int argc, char **argv) {
#define SIN(name) (argc > 1 && strcmp(argv[1], name) == 0)
    Display *display = XOpenDisplay(NULL);
    int n;
    GLXFBConfig config = *glXChooseFBConfig(display, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, 0}, &n);
    GLXPbuffer surface = glXCreatePbuffer(display, config, (int[]){GLX_PBUFFER_WIDTH, 4, GLX_PBUFFER_HEIGHT, 4, 0});
    GLXContext gl = glXCreateNewContext(display, config, GLX_RGBA_TYPE, NULL, True);
    glXMakeCurrent(display, surface, gl);
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);

    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, (intptr_t)platform, CL_GL_CONTEXT_KHR, (intptr_t)gl,
        CL_GLX_DISPLAY_KHR,  (intptr_t)display,  0};
    cl_context context = clCreateContext(properties, 1, &device, NULL, NULL, &status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    const char *source = "kernel void red(write_only image2d_t i) { write_imagef(i, (int2)0, (float4)(1, 0, 0, 1)); }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "red", &status);
    cl_mem image = clCreateFromGLTexture(context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, texture, &status);

    clSetKernelArg(kernel, 0, sizeof image, &image);
    if (!SIN("unacquired")) clEnqueueAcquireGLObjects(queue, 1, &image, 0, NULL, NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, NULL);
    if (SIN("draw-before-release")) draw();
    clEnqueueReleaseGLObjects(queue, 1, &image, 0, NULL, NULL);
    if (SIN("draw-before-finish")) draw();
    clFinish(queue);
    draw();
    unsigned char pixel[4];
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixel);

    if (SIN("delete-first")) glDeleteTextures(1, &texture);
    if (!SIN("leak")) clReleaseMemObject(image);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return memcmp(pixel, "\xff\0\0\xff", 4) != 0;
}
