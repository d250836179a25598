//! Pictures, films and checkpoints on disk. Every file is replaced whole or not at all.

mod error;
mod format;
mod pixels;
mod safe;

pub use error::{Error, Result};
pub use format::Format;
pub use pixels::{read_pixels, write_pixels};
pub use safe::{check, replace, write_json};
