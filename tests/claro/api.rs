//! The library as another program uses it.

use crate::common::{Folder, assert_close, assert_contains};
use claro::glam::{Affine3A, Vec3, vec3};
use claro::{
    Aov, Camera, Environment, EnvironmentSource, Error, Instance, InstanceId, Light, LightKind,
    Material, MaterialId, Mesh, NamedCamera, Options, Renderer, Scene, Shape, Texture,
};
use std::ops::ControlFlow;

/// A wall that fills the view from 2 away, and glows.
fn wall(radiance: Vec3) -> Result<(Scene, MaterialId, InstanceId), Error> {
    let mut scene = Scene::new();
    let mesh = scene.add(Mesh::quad(
        vec3(-9.0, -9.0, 0.0),
        18.0 * Vec3::X,
        18.0 * Vec3::Y,
    ))?;
    let material = scene.add(Material::emissive(radiance))?;
    let instance = scene.add(Instance::new(
        Shape::Mesh(mesh),
        material,
        Affine3A::IDENTITY,
    ))?;
    scene.set_camera(Camera::look_at(2.0 * Vec3::Z, Vec3::ZERO))?;
    Ok((scene, material, instance))
}

/// The mean radiance of a scene, as a renderer that showed another one before sees it.
fn mean(renderer: &mut Renderer, scene: &Scene) -> Result<[f32; 3], Error> {
    renderer.set_scene(scene)?;
    assert_eq!(renderer.samples(), 0);
    renderer.add_samples(2)?;
    let pixels = renderer.radiance()?;
    Ok((pixels.iter().map(|&it| Vec3::from(it)).sum::<Vec3>() / pixels.len() as f32).into())
}

#[track_caller]
fn assert_refused<T>(result: Result<T, claro::SceneError>, cause: &str) {
    assert_contains(
        &result.err().expect("it was accepted").to_string(),
        &[cause],
    );
}

#[test]
fn a_handle_outlasts_the_removal_of_others_and_is_never_given_out_again() -> Result<(), Error> {
    let mut scene = Scene::new();
    let greys = [0.1, 0.2, 0.3].map(|grey| Material::diffuse(Vec3::splat(grey)));
    let [first, second, third] = greys.clone().map(|it| scene.add(it).unwrap());
    scene.remove(second)?;
    scene.remove(first)?;
    let fourth = scene.add(greys[0].clone())?;
    assert_eq!(scene.materials().ids(), [third, fourth]);
    assert_eq!((&scene[third], &scene[fourth]), (&greys[2], &greys[0]));
    assert_refused(scene.get(first), "was removed");
    assert_refused(scene.edit(second, |_| ()), "was removed");
    assert_refused(scene.remove(second), "was removed");
    let orphan = Instance::new(Shape::Sphere, first, Affine3A::IDENTITY);
    assert_refused(scene.add(orphan), "was removed");
    Ok(())
}

#[test]
fn what_is_in_use_cannot_be_removed() -> Result<(), Error> {
    let (mut scene, material, instance) = wall(Vec3::ONE)?;
    let texture = scene.add(Texture::from_bytes([1, 1], vec![[255; 4]])?)?;
    scene.edit(material, |it| it.emission.texture = Some(texture))?;
    let camera = scene.add(NamedCamera::new("front", scene.camera()))?;
    scene.use_camera(camera)?;
    let mesh = scene.meshes().ids()[0];
    assert_refused(scene.remove(mesh), "in use");
    assert_refused(scene.remove(texture), "in use");
    assert_refused(scene.remove(material), "in use");
    assert_refused(scene.remove(camera), "in use");
    scene.remove(instance)?;
    scene.remove(mesh)?;
    scene.remove(material)?;
    scene.remove(texture)?;
    Ok(())
}

#[test]
fn a_bad_change_is_refused_and_leaves_the_scene_as_it_was() -> Result<(), Error> {
    let (mut scene, material, instance) = wall(Vec3::ONE)?;
    let before = format!(
        "{:?}",
        (scene.materials(), scene.instances(), scene.camera())
    );
    let corners = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
    assert_refused(scene.add(Mesh::new(corners, vec![[0, 1, 3]])), "3");
    assert_refused(scene.add(Mesh::quad(Vec3::NAN, Vec3::X, Vec3::Y)), "finite");
    assert_refused(Texture::from_bytes([2, 2], vec![[0; 4]; 3]), "texels");
    assert_refused(
        scene.edit(material, |it| it.roughness = f32::NAN.into()),
        "roughness",
    );
    assert_refused(
        scene.edit(instance, |it| it.transform.translation.x = f32::INFINITY),
        "finite",
    );
    let position = Vec3::NAN;
    assert_refused(
        scene.add(Light::new(LightKind::Point { position }, Vec3::ONE)),
        "finite",
    );
    assert_refused(
        scene.set_camera(Camera::look_at(Vec3::ONE, Vec3::ONE)),
        "camera",
    );
    assert_refused(scene.set_exposure(Some(f32::NAN)), "exposure");
    assert_eq!(
        before,
        format!(
            "{:?}",
            (scene.materials(), scene.instances(), scene.camera())
        )
    );
    assert_eq!((scene.meshes().len(), scene.lights().len()), (1, 0));

    scene.edit(material, |it| it.metallic = 7.0.into())?;
    assert_eq!(scene[material].metallic.factor, 1.0);
    Ok(())
}

#[test]
fn each_kind_of_edit_reaches_the_picture() -> Result<(), Error> {
    let (mut scene, material, instance) = wall(vec3(1.0, 2.0, 3.0))?;
    let renderer = &mut Renderer::new(&scene, &Options::new(8, 6))?;
    assert_close(&mean(renderer, &scene)?, &[1.0, 2.0, 3.0]);

    let flat = |value| Texture::from_floats([1, 1], vec![[value; 4]]);
    let texture = scene.add(flat(0.5)?)?;
    scene.edit(material, |it| it.emission.texture = Some(texture))?;
    assert_close(&mean(renderer, &scene)?, &[0.5, 1.0, 1.5]);
    scene.set(texture, flat(0.25)?)?;
    assert_close(&mean(renderer, &scene)?, &[0.25, 0.5, 0.75]);

    // A Lambert wall shows its colour times the irradiance over pi.
    scene.set(material, Material::diffuse(Vec3::splat(0.5)))?;
    let sun = LightKind::Directional {
        direction: Vec3::NEG_Z,
    };
    let light = scene.add(Light::new(sun, Vec3::splat(std::f32::consts::PI)))?;
    assert_close(&mean(renderer, &scene)?, &[0.5; 3]);
    scene.edit(light, |it| it.intensity *= 4.0)?;
    assert_close(&mean(renderer, &scene)?, &[2.0; 3]);

    // Each of these takes the wall out of view.
    scene.set_environment(Environment::new(&EnvironmentSource::Color(Vec3::splat(
        0.125,
    )))?)?;
    let (mesh, aside) = (scene.meshes().ids()[0], 99.0 * Vec3::X);
    let mut edited = [(); 4].map(|()| scene.clone());
    edited[0].remove(instance)?;
    edited[1].edit(instance, |it| {
        it.transform = Affine3A::from_translation(aside)
    })?;
    edited[2].edit(mesh, |it| {
        it.positions.iter_mut().for_each(|it| *it += aside)
    })?;
    let camera = edited[3].add(NamedCamera::new("front", scene.camera()))?;
    edited[3].use_camera(camera)?;
    edited[3].edit(camera, |it| it.camera.target = 9.0 * Vec3::Z)?;
    for edited in &edited {
        assert!(mean(renderer, &scene)?[0] > 2.0);
        assert_close(&mean(renderer, edited)?, &[0.125; 3]);
    }
    Ok(())
}

#[test]
fn layers_are_read_and_saved_if_they_were_asked_for() -> Result<(), Error> {
    let (scene, ..) = wall(Vec3::ONE)?;
    let mut options = Options::new(8, 6);
    let refusal = Renderer::new(&scene, &options)?
        .aov(Aov::Depth)
        .unwrap_err();
    assert_contains(&refusal.to_string(), &["Options::aovs"]);

    options.aovs = true;
    let mut renderer = Renderer::new(&scene, &options)?;
    renderer.add_samples(3)?;
    assert_close(
        &renderer.aov(Aov::Normal)?,
        [[0.0, 0.0, 1.0]; 48].as_flattened(),
    );
    assert_close(&renderer.aov(Aov::Samples)?, &[3.0; 48]);
    assert_close(&renderer.aov(Aov::Direct)?, &[1.0; 144]);
    let depth = renderer.aov(Aov::Depth)?;
    assert!(
        depth.iter().all(|it| (1.999..2.4).contains(it)),
        "{depth:?}"
    );
    let folder = Folder::new();
    renderer.save(folder.path("a.exr"))?;
    let saved = folder.exr("a.exr").picture.aovs.unwrap();
    assert_eq!(saved.iter().map(|it| it.depth).collect::<Vec<_>>(), depth);
    Ok(())
}

#[test]
fn a_transparent_background_reaches_pixels_and_files() -> Result<(), Error> {
    let (mut scene, _, instance) = wall(Vec3::ONE)?;
    scene.edit(instance, |it| it.transform.translation.x = 9.0)?;
    let mut options = Options::new(2, 1);
    options.transparent = true;
    let mut renderer = Renderer::new(&scene, &options)?;
    renderer.add_samples(16)?;
    let folder = Folder::new();
    renderer.save(folder.path("a.exr"))?;
    let saved = folder.exr("a.exr").picture.aovs.unwrap();
    assert!(saved[0].alpha < 0.3 && saved[1].alpha > 0.7);
    let pixels = renderer.pixels()?;
    assert!(pixels[0][3] < 77 && pixels[1][3] > 178);
    Ok(())
}

#[test]
fn a_cancelled_render_keeps_its_samples_and_goes_on() -> Result<(), Error> {
    let options = Options::new(16, 12);
    let scene = Scene::cornell_box(&options)?;
    let (mut renderer, mut fractions) = (Renderer::new(&scene, &options)?, Vec::new());
    let flow = renderer.add_samples_with(1 << 30, |progress| {
        fractions.push(progress.fraction);
        match progress.spp > 0.0 && fractions.len() > 1 {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    })?;
    assert!(flow.is_break() && renderer.samples() > 0);
    assert!(fractions.is_sorted() && fractions.iter().all(|it| (0.0..1.0).contains(it)));

    renderer.add_samples(5)?;
    let mut unbroken = Renderer::new(&scene, &options)?;
    unbroken.add_samples(renderer.samples())?;
    assert_close(
        renderer.radiance()?.as_flattened(),
        unbroken.radiance()?.as_flattened(),
    );
    Ok(())
}
