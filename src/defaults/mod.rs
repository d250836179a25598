//! What a bare model lacks: a framing camera, the studio light, the sky model and a floor.

mod environment;
mod floor;
mod framing;
mod own_lights;
mod sky;
mod studio;

pub use environment::{environment, environment_in};
pub use floor::floor;
pub use framing::{frame, frame_motion};
pub use own_lights::lights_itself;
