#version 330 core
// A quad over the whole window, drawn as a strip of four vertices with no buffer.

out vec2 uv;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    // The texture holds its top row first, and GL's Y points up.
    uv = vec2(corner.x, 1.0 - corner.y);
    gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
}
