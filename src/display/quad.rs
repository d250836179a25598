//! The fullscreen quad that shows a texture.

use super::{Error, texture::Texture};
use glow::HasContext;
use std::sync::Arc;

const SHADERS: [(u32, &str); 2] = [
    (glow::VERTEX_SHADER, include_str!("../../shaders/quad.vert")),
    (
        glow::FRAGMENT_SHADER,
        include_str!("../../shaders/quad.frag"),
    ),
];

/// Its program and vertex array go when the context does.
pub struct Quad {
    gl: Arc<glow::Context>,
    program: glow::Program,
    vertices: glow::VertexArray,
}

impl Quad {
    pub fn new(gl: &Arc<glow::Context>) -> Result<Self, Error> {
        // SAFETY: the context is current, and every name comes from it.
        unsafe {
            let program = gl.create_program().map_err(Error::Gl)?;
            for (stage, source) in SHADERS {
                let shader = gl.create_shader(stage).map_err(Error::Gl)?;
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                if !gl.get_shader_compile_status(shader) {
                    return Err(Error::Gl(gl.get_shader_info_log(shader)));
                }
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(Error::Gl(gl.get_program_info_log(program)));
            }
            Ok(Self {
                gl: gl.clone(),
                program,
                vertices: gl.create_vertex_array().map_err(Error::Gl)?,
            })
        }
    }

    /// Clears to dark grey, and stretches the texture over this viewport.
    pub fn draw(&self, texture: Option<&Texture>, [x, y, width, height]: [i32; 4]) {
        let gl = &self.gl;
        // SAFETY: the context is current, and every name comes from it.
        unsafe {
            gl.viewport(x, y, width, height);
            // The panels leave these on.
            gl.disable(glow::BLEND);
            gl.disable(glow::SCISSOR_TEST);
            gl.clear_color(0.08, 0.08, 0.08, 1.0);
            gl.clear(glow::COLOR_BUFFER_BIT);
            let Some(texture) = texture else { return };
            gl.use_program(Some(self.program));
            gl.bind_vertex_array(Some(self.vertices));
            texture.bind();
            gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
            gl.bind_texture(glow::TEXTURE_2D, None);
        }
    }
}
