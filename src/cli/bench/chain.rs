//! Timing the post chain.

use crate::device::PixelFormat;
use crate::post::{Look, neural::NeuralDenoiser};
use crate::render::Result;
use crate::session::Session;
use std::time::Instant;

const ROUNDS: u32 = 20;

/// The time from a film of one sample to the screen's image, with every effect on.
pub fn seconds(session: &mut Session) -> Result<f64> {
    let (device, mut request) = (session.device().clone(), session.request().clone());
    let screen = device.image(request.settings.size, PixelFormat::Rgba8)?;
    request.settings.aovs = true;
    request.look = Look {
        auto_exposure: true,
        denoise: true,
        bloom: 0.1,
        white_balance: Some(5000.0),
        dither: true,
        outlines: true,
        ..Look::default()
    };
    session.update(request)?;
    session.render(1)?;
    session.present(&screen)?;
    device.finish()?;
    let start = Instant::now();
    (0..ROUNDS).try_for_each(|_| session.present(&screen))?;
    device.finish()?;
    Ok(start.elapsed().as_secs_f64() / f64::from(ROUNDS))
}

/// The time of the neural denoiser alone, for the session's size of picture.
pub fn neural_seconds(session: &Session) -> Result<f64> {
    Ok(NeuralDenoiser::new(session.device())?.seconds_for(session.request().settings.size)?)
}
