//! What OpenEXR's attributes and conventions say about a picture's colours.

use super::*;
use claro::defaults::environment;
use claro::scene::EnvironmentSource;
use exr::meta::attribute::{Chromaticities, EnvironmentMap};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Layer, WritableImage};

type Exr = exr::image::Image<Layer<AnyChannels<FlatSamples>>>;

/// Writes a picture of two equal pixels.
fn write(folder: &Folder, channels: &[(&str, f32)], change: impl FnOnce(&mut Exr)) -> PathBuf {
    let channel =
        |&(name, value): &(&str, f32)| AnyChannel::new(name, FlatSamples::F32(vec![value; 2]));
    let mut image = Exr::from_channels(
        (2, 1),
        AnyChannels::sort(channels.iter().map(channel).collect()),
    );
    change(&mut image);
    image.write().to_file(folder.path("a.exr")).unwrap();
    folder.path("a.exr")
}

fn as_environment(path: PathBuf) -> Result<Vec3, String> {
    let read = environment(&EnvironmentSource::File(path)).map_err(|e| e.to_string())?;
    Ok(read.map.unwrap().texel(0).truncate())
}

#[test]
fn other_primaries_become_rec_709() {
    let folder = Folder::new();
    let aces = [
        (0.7347, 0.2653),
        (0.0, 1.0),
        (0.0001, -0.077),
        (0.32168, 0.33767),
    ];
    let xyz = [(1.0, 0.0), (0.0, 1.0), (0.0, 0.0), (1.0 / 3.0, 1.0 / 3.0)];
    // The first row's colour is from the Academy's matrix, and the second's is the D65 white.
    for (points, neutral, [r, g, b], wanted) in [
        (aces, None, [0.4, 0.3, 0.2], [0.5909, 0.2820, 0.1816]),
        (
            xyz,
            Some((0.3127, 0.329)),
            [0.95046, 1.0, 1.08906],
            [1.0; 3],
        ),
    ] {
        let path = write(&folder, &[("R", r), ("G", g), ("B", b)], |image| {
            let [red, green, blue, white] = points.map(Into::into);
            image.attributes.chromaticities = Some(Chromaticities {
                red,
                green,
                blue,
                white,
            });
            image.layer_data.attributes.adopted_neutral = neutral.map(Into::into);
        });
        let for_post = claro::output::read_radiance(&path).unwrap().picture.pixels[1];
        assert_near(for_post.into(), wanted);
        assert_near(as_environment(path).unwrap(), wanted);
    }
}

#[test]
fn a_textures_alpha_is_divided_out_and_an_environments_is_not() {
    let folder = Folder::new();
    let path = write(
        &folder,
        &[("R", 0.2), ("G", 0.1), ("B", 0.0), ("A", 0.25)],
        |_| (),
    );
    folder.write("a.mtl", "newmtl a\nmap_Kd a.exr");
    let loaded = folder.load("a.obj", format!("mtllib a.mtl\nusemtl a\n{TRIANGLE_OBJ}"));
    let texel = material(&loaded, 0)
        .base_color
        .texture
        .as_ref()
        .unwrap()
        .image
        .texel(0);
    assert_eq!(texel.to_array(), [0.8, 0.4, 0.0, 0.25]);
    assert_near(as_environment(path).unwrap(), [0.2, 0.1, 0.0]);
}

#[test]
fn what_would_be_misread_is_refused() {
    let folder = Folder::new();
    assert_eq!(
        as_environment(write(&folder, &[("Y", 0.5)], |_| ())),
        Ok(Vec3::splat(0.5))
    );
    let chroma = write(&folder, &[("Y", 0.5), ("RY", 0.1), ("BY", 0.1)], |_| ());
    assert_contains(
        &as_environment(chroma).unwrap_err(),
        &["a.exr", "no R, G and B"],
    );
    let cube = write(&folder, &[("Y", 0.5)], |image| {
        image.layer_data.attributes.environment_map = Some(EnvironmentMap::Cube)
    });
    assert_contains(&as_environment(cube).unwrap_err(), &["a.exr", "cube map"]);
}
