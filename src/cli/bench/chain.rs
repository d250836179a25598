//! Timing the post chain.

use super::STEP;
use crate::device::{Device, PixelFormat};
use crate::render::{Look, Renderer, Result, Settings};
use std::time::Instant;

const ROUNDS: u32 = 20;

/// The time from a film of one sample to the screen's image, with every effect on.
pub fn seconds(device: &Device, renderer: &mut Renderer, settings: Settings) -> Result<f64> {
    let screen = device.image(settings.size, PixelFormat::Rgba8)?;
    renderer.set_settings(Settings {
        aovs: true,
        ..settings
    })?;
    renderer.set_look(Look {
        auto_exposure: true,
        denoise: true,
        bloom: 0.1,
        white_balance: Some(5000.0),
        dither: true,
        outlines: true,
        ..Look::default()
    })?;
    while renderer.samples() == 0 {
        renderer.advance(STEP, 1, Some(&screen))?;
    }
    device.finish()?;
    let start = Instant::now();
    (0..ROUNDS).try_for_each(|_| renderer.present(&screen))?;
    device.finish()?;
    Ok(start.elapsed().as_secs_f64() / f64::from(ROUNDS))
}
