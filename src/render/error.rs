//! Why a render cannot go on.

use crate::{device, pack};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Device(#[from] device::Error),
    #[error(transparent)]
    Scene(#[from] pack::Error),
    #[error("{0}")]
    Settings(String),
    #[error("Open Image Denoise {0}")]
    Denoiser(String),
}
