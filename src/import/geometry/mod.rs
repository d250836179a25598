//! Work on meshes and their placement that every format needs.

mod colors;
mod framing;
mod lathe;
mod placement;
mod polygon;
mod tangents;

pub use colors::vertex_colors;
pub use framing::frame;
pub use lathe::{lathe, rounded};
pub use placement::{is_hidden, place_camera, place_light, unflatten};
pub use polygon::triangulate;
pub use tangents::Tangents;
