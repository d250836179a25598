//! A scene file's textures: `"wood.png"`, or `(file: "wood.png", scale: (4, 4), ...)`.

use super::SourceText;
use super::pattern::Pattern;
use super::schema::records;
use super::values::{Number, Reflectance, Rules, Text, UvSet, Valid};
use crate::formats::common::bump;
use crate::formats::ron::read::Assembly;
use crate::scene::error::Result;
use crate::scene::parameter::Usage;
use crate::scene::{self, Image, Texels, Texture};
use glam::{Affine2, Vec2};
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::path::PathBuf;
use std::sync::Arc;

records! {
    Settings [] {
        file: Text,
        checker: [Reflectance; 2],
        pattern: Pattern,
        colors: [Reflectance; 2],
        bump: Number,
        strength: Number,
        scale: [Number; 2],
        rotation: Number,
        offset: [Number; 2],
        wrap: [Wrap; 2],
        nearest: bool,
        srgb: bool,
        channel: Channel,
        uv_set: UvSet,
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Channel {
    R,
    G,
    B,
    A,
}

const WRAPS: [(Wrap, scene::Wrap); 3] = [
    (Wrap::Repeat, scene::Wrap::Repeat),
    (Wrap::Clamp, scene::Wrap::Clamp),
    (Wrap::Mirror, scene::Wrap::Mirror),
];

/// Where an image's texels come from.
#[derive(Clone, Default, PartialEq)]
pub struct ImageSource {
    pub file: Option<PathBuf>,
    pub checker: Option<[Reflectance; 2]>,
    pattern: Option<(Pattern, Option<[Reflectance; 2]>)>,
    /// The height of a bump map, and its channel.
    pub bump: Option<(Number, Channel)>,
}

impl ImageSource {
    pub fn of(file: &std::path::Path) -> Self {
        Self {
            file: Some(file.to_owned()),
            ..Self::default()
        }
    }
}

/// An empty file name stands for no texture.
#[derive(Clone, PartialEq)]
pub struct Map(pub Box<Settings>);

fn plain(usage: Usage, picture: &ImageSource, image: Arc<Image>) -> Texture {
    let channel = match usage {
        Usage::Opacity if image.has_alpha() => 3,
        Usage::Anisotropy => 2,
        _ => 0,
    };
    let plain = match usage {
        Usage::Color => Texture::of_color(image),
        _ => Texture::new(image, false),
    };
    Texture {
        channel,
        nearest: picture.checker.is_some(),
        ..plain
    }
}

impl Map {
    pub fn read(
        &self,
        usage: Usage,
        source: &SourceText,
        assembly: &mut Assembly,
    ) -> Result<Option<Texture>> {
        let map = &*self.0;
        if map.file.as_ref().is_some_and(|file| file.text.is_empty()) {
            return Ok(None);
        }
        let picture = ImageSource {
            file: map.file.as_ref().map(|file| source.resolve(file)),
            checker: map.checker,
            pattern: map.pattern.map(|it| (it, map.colors)),
            bump: map
                .bump
                .map(|height| (height, map.channel.unwrap_or(Channel::R))),
        };
        let image = assembly
            .origin
            .cache
            .image(&picture, || self.image(&picture, source, assembly))?;
        let plain = plain(usage, &picture, image);
        let pair =
            |pair: Option<[Number; 2]>, usual| pair.map_or(usual, |[u, v]| Vec2::new(u.0, v.0));
        let angle = -map.rotation.map_or(0.0, f32::from).to_radians();
        Ok(Some(Texture {
            srgb: map.srgb.unwrap_or(plain.srgb),
            channel: map.channel.map_or(plain.channel, |channel| channel as u8),
            uv_set: map.uv_set.map_or(0, |set| set.0 as u8),
            transform: Affine2::from_scale_angle_translation(
                pair(map.scale, Vec2::ONE),
                angle,
                pair(map.offset, Vec2::ZERO),
            ),
            wrap: map
                .wrap
                .map_or(plain.wrap, |wraps| wraps.map(|wrap| WRAPS[wrap as usize].1)),
            nearest: map.nearest.unwrap_or(plain.nearest),
            ..plain
        }))
    }

    fn image(
        &self,
        picture: &ImageSource,
        source: &SourceText,
        assembly: &Assembly,
    ) -> Result<Arc<Image>> {
        let image = match &self.0.file {
            Some(file) => assembly
                .context
                .image(&source.resolve(file))
                .map_err(|e| source.at(file, e))?,
            None if let Some((pattern, colors)) = picture.pattern => {
                Arc::new(pattern.bake(colors.map(|it| it.map(Into::into))))
            }
            None => {
                let [a, b] = picture
                    .checker
                    .unwrap_or_default()
                    .map(|color| color.0.extend(1.0).to_array());
                Arc::new(Image {
                    width: 2,
                    height: 2,
                    texels: Texels::Floats(vec![a, b, b, a]),
                })
            }
        };
        let Some((height, channel)) = picture.bump else {
            return Ok(image);
        };
        assembly
            .context
            .spend(image.width as usize, 4 * image.height as usize)?;
        Ok(Arc::new(bump::to_normal_map(
            &image,
            channel as usize,
            height.0,
        )))
    }

    pub fn none() -> Self {
        Self::named("".into())
    }

    pub fn named(file: Text) -> Self {
        Self(Box::new(Settings {
            file: Some(file),
            ..Settings::default()
        }))
    }

    /// The settings that give a texture. `file` is the picture's path as the scene file needs it.
    pub fn write(
        texture: &Texture,
        usage: Usage,
        picture: &ImageSource,
        file: Option<Text>,
    ) -> Self {
        fn unless<T: PartialEq>(usual: T, value: T) -> Option<T> {
            (value != usual).then_some(value)
        }
        let plain = plain(usage, picture, texture.image.clone());
        let (scale, angle, offset) = texture.transform.to_scale_angle_translation();
        let pair = |v: Vec2| v.to_array().map(Number);
        let wrap = |wrap| {
            WRAPS
                .iter()
                .find(|pair| pair.1 == wrap)
                .map_or(Wrap::Repeat, |pair| pair.0)
        };
        let channel =
            |i: u8| [Channel::R, Channel::G, Channel::B, Channel::A][usize::from(i.min(3))];
        Self(Box::new(Settings {
            file,
            checker: picture.checker,
            pattern: picture.pattern.map(|it| it.0),
            colors: picture.pattern.and_then(|it| it.1),
            bump: picture.bump.map(|(height, _)| height),
            strength: None,
            scale: unless(Vec2::ONE, scale).map(pair),
            rotation: unless(0.0, -angle.to_degrees()).map(Number),
            offset: unless(Vec2::ZERO, offset).map(pair),
            wrap: unless(plain.wrap, texture.wrap).map(|wraps| wraps.map(wrap)),
            nearest: unless(plain.nearest, texture.nearest),
            srgb: unless(plain.srgb, texture.srgb),
            channel: match picture.bump {
                Some((_, height)) => unless(Channel::R, height),
                None => unless(plain.channel, texture.channel).map(channel),
            },
            uv_set: unless(0, u32::from(texture.uv_set)).map(UvSet),
        }))
    }
}

impl Rules for Settings {
    fn broken(&self) -> Option<String> {
        let sources = [
            self.file.is_some(),
            self.checker.is_some(),
            self.pattern.is_some(),
        ];
        if self.colors.is_some() && self.pattern.is_none() {
            return Some("expected `colors` only beside `pattern`".into());
        }
        (sources.iter().filter(|it| **it).count() != 1)
            .then(|| "expected a map to have either `file` or `checker` or `pattern`".into())
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match &self.0.file {
            Some(file) if *self == Self::named(file.clone()) => file.serialize(serializer),
            _ => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Self::none())
    }
}

impl<'de> Visitor<'de> for Map {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a file name in quotes, or (file: \"...\", ...)")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> std::result::Result<Self, E> {
        Ok(Self::named(text.into()))
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> std::result::Result<Self, E> {
        Text::default().visit_borrowed_str(text).map(Self::named)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> std::result::Result<Self, A::Error> {
        let settings = Valid::deserialize(de::value::MapAccessDeserializer::new(map))?;
        Ok(Self(Box::new(settings.0)))
    }
}
