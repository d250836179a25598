//! Why a render cannot go on.

use crate::{device, pack};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Device(#[from] device::Error),
    #[error(transparent)]
    Scene(#[from] pack::Error),
    #[error(
        "{0} reported success for work that it did not finish, so the picture would be wrong. Update its driver, or choose another --device"
    )]
    Unfinished(String),
    #[error("{0}")]
    Settings(String),
    #[error("Open Image Denoise {0}")]
    Denoiser(String),
}
