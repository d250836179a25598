//! Doubles the samples until the picture barely changes, and saves it.
//!
//!     cargo run --example progressive -- OUT.png [SCENE]

use claro::{Error, Options, Renderer, Scene};

fn main() -> Result<(), Error> {
    let mut arguments = std::env::args_os().skip(1);
    let output = arguments.next().unwrap_or("progressive.png".into());
    let options = Options::new(160, 120);
    let scene = match arguments.next() {
        Some(path) => Scene::load(path, &options)?,
        None => Scene::cornell_box(&options)?,
    };
    scene
        .warnings()
        .iter()
        .for_each(|warning| eprintln!("{warning}"));

    let mut renderer = Renderer::new(&scene, &options)?;
    renderer.add_samples(1)?;
    loop {
        let before = renderer.radiance()?;
        renderer.add_samples(renderer.samples())?;
        let change = change(before.as_flattened(), renderer.radiance()?.as_flattened());
        println!(
            "{:5} samples: {:.1}% change",
            renderer.samples(),
            100.0 * change
        );
        if change < 0.05 || renderer.samples() >= 4096 {
            return renderer.save(output);
        }
    }
}

fn change(before: &[f32], after: &[f32]) -> f32 {
    let difference: f32 = before.iter().zip(after).map(|(a, b)| (a - b).abs()).sum();
    difference / after.iter().sum::<f32>().max(f32::MIN_POSITIVE)
}
