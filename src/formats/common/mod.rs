//! What the readers share.

pub mod archive;
pub mod bump;
pub mod census;
pub mod context;
pub mod daylight;
pub mod equirectangular;
pub mod flaws;
pub mod input;
pub mod limits;
pub mod locate;
pub mod model;
pub mod names;
pub mod offset;
pub mod phong;
pub mod snapshot;
pub mod up;
pub mod words;
pub mod xml;
