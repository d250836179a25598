//! Work on meshes: triangulation, tangents, vertex colours and surfaces of revolution.

mod colors;
mod lathe;
mod polygon;
mod renumber;
mod tangents;

pub use colors::vertex_colors;
pub use lathe::{lathe, rounded};
pub use polygon::triangulate;
pub use renumber::renumber;
pub use tangents::Tangents;
