//! Pictures, videos and checkpoints on disk. Every file is replaced whole or not at all.

mod camera;
mod channels;
pub mod checkpoint;
mod cryptomatte;
mod encoding;
mod error;
mod fingerprint;
mod format;
mod lock;
mod numbered;
mod part;
mod pixels;
mod radiance;
mod safe;
mod samples;
mod scene_files;
mod stamp;
mod tiled;
mod video;
mod writer;

pub use camera::CameraHeader;
pub use channels::Content;
pub use cryptomatte::{LAYERS as MATTE_LAYERS, name_mattes};
pub use encoding::{Compression, Encoding};
pub use error::{Error, Result};
pub use fingerprint::Fingerprint;
pub use format::{Format, check_size};
pub use lock::Lock;
pub use numbered::{file_words, is_numbered, numbered, placeholders, with_word};
pub use part::{Part, Parts};
pub use pixels::{read_pixels, write_pixels};
pub use radiance::{Radiance, Within, read_part, read_radiance, write_radiance};
pub use safe::{check, real_path, replace, write_json};
pub use samples::Samples;
pub use scene_files::SceneFiles;
pub use stamp::Stamp;
pub use tiled::{Tile, TiledFilm, traced};
pub use video::Video;
pub use writer::PictureWriter;

/// The length of a file that is to be read. A pipe or a device might never end, and is refused.
fn ordinary_length(path: &std::path::Path) -> Result<u64> {
    match path.metadata() {
        Ok(about) if about.is_file() => Ok(about.len()),
        Ok(_) => Err(Error::refused(path, "is not an ordinary file")),
        Err(cause) => Err(Error::unreadable(path, cause)),
    }
}
