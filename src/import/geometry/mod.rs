//! Work on meshes and their placement that every format needs.

mod framing;
mod lathe;
mod placement;
mod polygon;
mod tangents;

pub use framing::frame;
pub use lathe::{lathe, rounded};
pub use placement::{extent, is_hidden, place_camera, place_lamp, unflatten};
pub use polygon::triangulate;
pub use tangents::Tangents;
