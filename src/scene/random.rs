//! Random cases for the tests, the same on every run.

use glam::Vec3;

/// Repeatable random numbers (Steele et al. 2014, SplitMix64).
pub struct Dice(pub u64);

impl Dice {
    /// In [0, 1).
    pub fn roll(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (z >> 40) as f32 / (1 << 24) as f32
    }

    /// In the unit cube.
    pub fn three(&mut self) -> Vec3 {
        Vec3::new(self.roll(), self.roll(), self.roll())
    }

    pub fn direction(&mut self) -> Vec3 {
        on_sphere(self.roll(), self.roll())
    }
}

/// Maps the unit square to the sphere, and keeps areas.
pub fn on_sphere(height: f32, turn: f32) -> Vec3 {
    let (z, (sine, cosine)) = (2.0 * height - 1.0, (std::f32::consts::TAU * turn).sin_cos());
    (glam::Vec2::new(cosine, sine) * (1.0 - z * z).sqrt()).extend(z)
}

/// Property tests that try the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
