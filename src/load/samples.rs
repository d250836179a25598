//! The scenes that are built in. The first is the one that opens when no file is named.

pub struct Sample {
    pub file: &'static str,
    pub title: &'static str,
    pub text: &'static str,
}

macro_rules! samples {
    ($($file:literal: $title:literal),*) => {
        &[$(Sample { file: $file, title: $title, text: include_str!(concat!("../../scenes/", $file)) }),*]
    };
}

pub const SAMPLES: &[Sample] = samples! {
    "cornell.ron": "Cornell box",
    "materials.ron": "Materials",
    "still-life.ron": "Still life",
    "rotunda.ron": "Rotunda",
    "lanterns.ron": "Lanterns",
    "fog.ron": "Fog",
    "wax.ron": "Wax",
    "hair.ron": "Hair"
};
