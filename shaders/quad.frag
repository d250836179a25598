#version 330 core
// Shows the picture as it is: the kernels have already tone-mapped it and encoded it as sRGB.

uniform sampler2D picture;
in vec2 uv;
out vec4 color;

void main() {
    color = vec4(texture(picture, uv).rgb, 1.0);
}
