//! The real window on a virtual display, driven as a user would drive it.

mod controls;
mod desktop;
pub mod double;
mod sharing;
mod shots;
mod studio;
mod widgets;
