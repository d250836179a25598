//! Work on meshes: triangulation, subdivision, normals, tangents, vertex colours and surfaces of revolution.

mod backdrop;
mod colors;
mod lathe;
mod loop_subdivision;
mod normals;
mod polygons;
mod renumber;
mod smooth;
pub mod splines;
mod subdivide;
mod tangents;
mod triangulate;

pub use backdrop::backdrop;
pub use colors::vertex_colors;
pub use lathe::{lathe, rounded};
pub use loop_subdivision::subdivide_loop;
pub use normals::{drop_flat_normals, smooth_normals, turn_over, wind_like_normals};
pub use polygons::{Face, Polygons};
pub use renumber::renumber;
pub use smooth::smoothed;
pub use subdivide::{Creases, subdivide};
pub use tangents::{Tangents, with_face_tangents};
pub use triangulate::triangulate;
