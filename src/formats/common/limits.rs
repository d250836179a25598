//! The largest input that is read, besides the limits of any scene. `docs/formats.md` states the same numbers.

pub use crate::scene::limits::*;

pub const FILE: Limit = limit(16 << 30, "bytes in one file");
pub const DECODED: Limit = limit(32 << 30, "bytes of decoded meshes and images");
pub const PROFILE: Limit = limit(32 << 20, "bytes in a light's profile");
pub const CORNERS: Limit = limit(65_536, "corners in one polygon");
pub const NESTING: Limit = limit(1024, "levels of nested nodes");
pub const COMPOSITION: Limit = limit(100, "levels of components, includes or connections");
pub const REPEATED: Limit = limit(
    64 << 20,
    "bytes of repeated includes and of parameters' values",
);
pub const DIRECTIVES: Limit = limit(40_000_000, "directives, with every include counted");
pub const SUBDIVIDED: Limit = limit(1 << 24, "triangles in a mesh after Loop subdivision");
pub const PRIMS: Limit = limit(40_000_000, "prims, with every instance counted");
