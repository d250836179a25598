//! The kind of picture that a file's name asks for.

use super::{Error, Result};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Exr,
    Hdr,
    Png,
    Jpeg,
    /// A video, which ffmpeg encodes.
    Video,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str().unwrap_or_default() {
            "exr" => Self::Exr,
            "hdr" => Self::Hdr,
            "png" => Self::Png,
            "jpg" | "jpeg" => Self::Jpeg,
            "mp4" | "mov" | "mkv" | "webm" => Self::Video,
            _ => {
                let known = "must end in .exr, .hdr, .png or .jpg, or for a video .mp4, .mov, .mkv or .webm";
                return Err(Error::refused(path, known));
            }
        })
    }

    /// Whether it holds light as it was traced, without exposure or a tone map.
    pub fn holds_radiance(self) -> bool {
        matches!(self, Self::Exr | Self::Hdr)
    }
}

/// JPEG's limit, which serves for all.
const LONGEST_SIDE: u64 = 65_535;
const MOST_PIXELS: u64 = 1 << 29;

/// Refuses an empty picture, and one past the limits.
pub fn check_size([width, height]: [u64; 2]) -> std::result::Result<(), String> {
    let sides = 1..=LONGEST_SIDE;
    if sides.contains(&width) && sides.contains(&height) && width * height <= MOST_PIXELS {
        return Ok(());
    }
    Err(format!(
        "{width}x{height} is no possible size: a side has 1 to {LONGEST_SIDE} pixels, and a picture at most {MOST_PIXELS}"
    ))
}
