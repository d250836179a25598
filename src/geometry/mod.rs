//! Work on meshes: triangulation, subdivision, tangents, vertex colours and surfaces of revolution.

mod colors;
mod lathe;
mod polygons;
mod renumber;
mod subdivide;
mod tangents;
mod triangulate;

pub use colors::vertex_colors;
pub use lathe::{lathe, rounded};
pub use polygons::{Face, Polygons};
pub use renumber::renumber;
pub use subdivide::{Creases, subdivide};
pub use tangents::Tangents;
pub use triangulate::triangulate;
