//! A scene's tables on the device: each kind of texel, and tables of several allocations.

use super::scenes::*;
use super::*;
use crate::device::Device;
use crate::scene::*;
use std::sync::Arc;

fn shown(size: [u32; 2], texels: Texels) -> InlineMaterial {
    let [width, height] = size;
    let mut material = glowing(1.0);
    material.emission.texture = Some(Texture {
        nearest: true,
        ..Texture::new(
            Arc::new(Image {
                width,
                height,
                texels,
            }),
            false,
        )
    });
    material
}

fn each_kind_of_texel_keeps_its_precision(design: Design) {
    // Three by three, so that the rows begin within words.
    let shorts: Vec<u16> = (0..9).map(|i| 30_000 + 37 * i).collect();
    let bytes: Vec<u8> = (0..9).map(|i| 100 + i).collect();
    let floats: Vec<f32> = (0..9).map(|i| 0.5 + 1e-4 * i as f32).collect();
    let kinds = [
        Texels::Bytes(bytes.iter().map(|&it| [it, 7, it, 255]).collect()),
        Texels::Shorts(shorts.iter().map(|&it| [it, 7, it, 9]).collect()),
        Texels::Floats(floats.iter().map(|&it| [it, 7.0, it, 1.0]).collect()),
        Texels::GreyBytes(bytes),
        Texels::GreyShorts(shorts),
        Texels::GreyFloats(floats),
    ];
    for (kind, texels) in kinds.into_iter().enumerate() {
        let material = shown([3, 3], texels);
        let image = material.emission.texture.clone().unwrap().image;
        let picture = render(
            &facing(1.0).with_wall(0.0, 1.0, material),
            square(design, 3),
            1,
        );
        for (index, pixel) in picture.pixels.iter().enumerate() {
            let (got, wanted) = (Vec3::from(*pixel), image.texel(index).truncate());
            assert!(
                got.abs_diff_eq(wanted, 1e-6),
                "kind {kind}: {got}, and not {wanted}"
            );
        }
    }
}

fn tables_in_banks_give_the_same_picture(design: Design) {
    let mut dice = Dice(3);
    let mut scene = furnace(2.0);
    for x in [-0.6, 0.0, 0.6] {
        let texels = (0..400 * 400).map(|_| [(255.0 * dice.three().x) as u8, 9, 200, 255]);
        let material = shown([400, 400], Texels::Bytes(texels.collect()));
        scene = scene.with_quad([x - 0.3, 0.4, 0.], [0.6, 0., 0.], [0., 0.6, 0.], material);
    }
    let scene = scene.with(
        faceted(globe(120)),
        at([0.0, -0.4, 0.0], [0.6; 3]),
        matte(0.5),
    );
    let mut small = DEVICE.info().clone();
    small.max_alloc = 1 << 20;
    let device = Device::open(&small).unwrap();
    let mut session =
        Session::new(&device, Request::new(scene.clone(), square(design, 24))).unwrap();
    let got = sample(&mut session, 4).picture();
    let off = difference(&got, &render(&scene, square(design, 24), 4));
    assert!(off < 1e-4, "{off}");
}

under_both_designs! {
    each_kind_of_texel_keeps_its_precision,
    tables_in_banks_give_the_same_picture,
}
