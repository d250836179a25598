//! Indices of refraction, by name.

use glam::Vec3;

/// Mitsuba's, from Hecht's "Optics"; then Schott's glasses at 587.6 nm, by pbrt's names.
#[rustfmt::skip]
const DIELECTRICS: &[(&str, f32)] = &[
    ("vacuum", 1.0), ("helium", 1.000036), ("hydrogen", 1.000132), ("air", 1.000277), ("carbon dioxide", 1.00045),
    ("water", 1.333), ("acetone", 1.36), ("ethanol", 1.361), ("carbon tetrachloride", 1.461), ("glycerol", 1.4729),
    ("benzene", 1.501), ("silicone oil", 1.52045), ("bromine", 1.661), ("water ice", 1.31), ("fused quartz", 1.458),
    ("pyrex", 1.47), ("acrylic glass", 1.49), ("polypropylene", 1.49), ("bk7", 1.5046), ("sodium chloride", 1.544),
    ("amber", 1.55), ("pet", 1.575), ("diamond", 2.419),
    ("glass-BK7", 1.5168), ("glass-BAF10", 1.67), ("glass-FK51A", 1.4866), ("glass-LASF9", 1.8503),
    ("glass-F5", 1.6727), ("glass-F10", 1.7283), ("glass-F11", 1.7847),
];

pub fn dielectric(name: &str) -> Option<f32> {
    DIELECTRICS
        .iter()
        .find(|it| it.0.eq_ignore_ascii_case(name))
        .map(|it| it.1)
}

/// The real part, and the imaginary one.
pub fn conductor(name: &str) -> Option<[Vec3; 2]> {
    let mut rows = include_str!("conductors.txt")
        .lines()
        .filter_map(|line| line.split_once(' '));
    let (_, numbers) = rows.find(|row| row.0.eq_ignore_ascii_case(name))?;
    let numbers: Vec<f32> = numbers
        .split(' ')
        .map(str::parse)
        .collect::<Result<_, _>>()
        .ok()?;
    Some([0, 3].map(|first| Vec3::from_slice(&numbers[first..])))
}

/// Of Schott's glasses, by pbrt's names.
pub fn abbe_number(name: &str) -> Option<f32> {
    #[rustfmt::skip]
    const NUMBERS: &[(&str, f32)] = &[
        ("glass-BK7", 64.17), ("glass-BAF10", 47.11), ("glass-FK51A", 84.47), ("glass-LASF9", 32.17),
        ("glass-F5", 32.21), ("glass-F10", 28.41), ("glass-F11", 25.76),
    ];
    NUMBERS
        .iter()
        .find(|it| it.0.eq_ignore_ascii_case(name))
        .map(|it| it.1)
}
