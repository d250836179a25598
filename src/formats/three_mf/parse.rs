//! The XML of a model part, as it is written. It is streamed, since a mesh is an element for each vertex.

use crate::formats::common::limits;
use crate::formats::common::xml::{self, Element};
use crate::scene::Wrap;
use crate::scene::color::linear;
use crate::scene::error::{Result, bail, fault};
use glam::{DAffine3, DVec3, Vec2, Vec4};
use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;

#[derive(Default)]
pub struct Document {
    pub meters_per_unit: f64,
    pub objects: HashMap<u32, Object>,
    pub groups: HashMap<u32, Group>,
    pub images: HashMap<u32, ImageFile>,
    pub build: Vec<Reference>,
    /// What it has, and is not read.
    pub skipped: BTreeSet<&'static str>,
}

#[derive(Default)]
pub struct Object {
    pub name: String,
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle: a group, and each corner's index in it.
    pub properties: Vec<Option<(u32, [u32; 3])>>,
    pub components: Vec<Reference>,
    /// For triangles that have none.
    property: Option<(u32, u32)>,
}

/// A build item or a component.
#[derive(Clone)]
pub struct Reference {
    /// The part that has the object, if it is another.
    pub path: Option<String>,
    pub object: u32,
    pub transform: DAffine3,
}

/// Colours are linear.
pub enum Group {
    Materials(Vec<(String, Vec4)>),
    Colors(Vec<Vec4>),
    Uvs {
        image: u32,
        uvs: Vec<Vec2>,
    },
    /// Mixtures of some of the materials of another group.
    Composites {
        materials: u32,
        indices: Vec<u32>,
        shares: Vec<Vec<f32>>,
    },
    /// From the bottom up. `multiplies` starts with the second layer.
    Layers {
        groups: Vec<u32>,
        multiplies: Vec<bool>,
        indices: Vec<Vec<u32>>,
    },
}

pub struct ImageFile {
    pub path: String,
    pub wrap: [Wrap; 2],
    pub nearest: bool,
}

impl Element<'_> {
    fn list<T: FromStr>(&self, name: &str) -> Result<Vec<T>> {
        let words = self.text(name).unwrap_or_default().split_whitespace();
        words.map(|word| self.parsed(name, word)).collect()
    }

    fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map(|it| self.parsed(name, it)).transpose()
    }

    fn required<T: FromStr>(&self, name: &str) -> Result<T> {
        let missing = || fault!("<{}> has no {name}", self.name);
        self.optional(name)?.ok_or_else(missing)
    }

    fn parsed<T: FromStr>(&self, name: &str, word: &str) -> Result<T> {
        let wrong = |_| fault!("the {name} of <{}> cannot be {word:?}", self.name);
        word.parse().map_err(wrong)
    }

    fn color(&self, name: &str) -> Result<Vec4> {
        let text: String = self.required(name)?;
        let digits = text.trim_start_matches('#');
        let rgba = match (digits.len(), u32::from_str_radix(digits, 16)) {
            (6, Ok(rgb)) => rgb << 8 | 0xff,
            (8, Ok(rgba)) => rgba,
            _ => bail!("expected a colour as #RRGGBB or #RRGGBBAA, and found {text:?}"),
        };
        let color = Vec4::from(rgba.to_be_bytes().map(f32::from)) / 255.0;
        Ok(color.truncate().map(linear).extend(color.w))
    }

    fn reference(&self) -> Result<Reference> {
        let transform = match &self.list("transform")?[..] {
            [] => DAffine3::IDENTITY,
            numbers if numbers.len() == 12 => DAffine3::from_cols_slice(numbers),
            numbers => bail!("a transform has {} numbers; expected 12", numbers.len()),
        };
        Ok(Reference {
            path: self.optional("path")?,
            object: self.required("objectid")?,
            transform,
        })
    }
}

/// The error has its line in its cause, since the file is a member of an archive.
pub fn for_each_element(text: &str, visit: impl FnMut(&str, &Element) -> Result<()>) -> Result<()> {
    xml::for_each_element(text, visit)
        .map_err(|e| fault!("line {}: {}", e.line.unwrap_or(1), e.cause))
}

pub fn parse(text: &str) -> Result<Document> {
    let (mut document, mut resource) = (Document::default(), 0);
    for_each_element(text, |parent, element| match (parent, element.name) {
        ("", "model") => document.start(element),
        ("", other) => bail!("expected <model>, and found <{other}>"),
        ("build", "item") => element.reference().map(|it| document.build.push(it)),
        ("resources", _) => {
            resource = element.optional("id")?.unwrap_or(0);
            document.add_resource(resource, element)
        }
        _ => document.add_to_resource(resource, parent, element),
    })?;
    Ok(document)
}

impl Document {
    fn start(&mut self, model: &Element) -> Result<()> {
        self.meters_per_unit = match model.text("unit").unwrap_or("millimeter") {
            "micron" => 1e-6,
            "millimeter" => 1e-3,
            "centimeter" => 1e-2,
            "inch" => 0.0254,
            "foot" => 0.3048,
            "meter" => 1.0,
            other => bail!("unknown unit {other:?}"),
        };
        for prefix in model.list::<String>("requiredextensions")? {
            let uri = model.text(&format!("xmlns:{prefix}")).unwrap_or(&prefix);
            if !["/material/", "/production/", "/trianglesets/"]
                .iter()
                .any(|it| uri.contains(it))
            {
                bail!("it requires the extension {uri}, which is not supported; export it without");
            }
        }
        Ok(())
    }

    fn add_resource(&mut self, id: u32, element: &Element) -> Result<()> {
        let group = match element.name {
            "object" => {
                let index = element.optional("pindex")?.unwrap_or(0);
                let object = Object {
                    name: element.optional("name")?.unwrap_or_default(),
                    property: element.optional("pid")?.map(|group| (group, index)),
                    ..Object::default()
                };
                self.objects.insert(id, object);
                return Ok(());
            }
            "texture2d" => {
                let wrap = ["tilestyleu", "tilestylev"].map(|it| match element.text(it) {
                    Some("mirror") => Wrap::Mirror,
                    Some("clamp") => Wrap::Clamp,
                    Some("none") => {
                        self.skipped
                            .insert("a texture's tile style \"none\" is taken as \"clamp\"");
                        Wrap::Clamp
                    }
                    _ => Wrap::Repeat,
                });
                let (path, nearest) = (
                    element.required("path")?,
                    element.text("filter") == Some("nearest"),
                );
                self.images.insert(
                    id,
                    ImageFile {
                        path,
                        wrap,
                        nearest,
                    },
                );
                return Ok(());
            }
            "basematerials" => Group::Materials(Vec::new()),
            "colorgroup" => Group::Colors(Vec::new()),
            "texture2dgroup" => Group::Uvs {
                image: element.required("texid")?,
                uvs: Vec::new(),
            },
            "compositematerials" => Group::Composites {
                materials: element.required("matid")?,
                indices: element.list("matindices")?,
                shares: Vec::new(),
            },
            "multiproperties" => Group::Layers {
                groups: element.list("pids")?,
                multiplies: element
                    .list::<String>("blendmethods")?
                    .iter()
                    .map(|it| it == "multiply")
                    .collect(),
                indices: Vec::new(),
            },
            other => {
                if other.ends_with("displayproperties") {
                    self.skipped
                        .insert("display properties, such as gloss and translucency, are left out");
                }
                return Ok(());
            }
        };
        self.groups.insert(id, group);
        Ok(())
    }

    fn add_to_resource(&mut self, id: u32, parent: &str, element: &Element) -> Result<()> {
        if let Some(object) = self.objects.get_mut(&id) {
            match (parent, element.name) {
                ("vertices", "vertex") => {
                    let [x, y, z] = ["x", "y", "z"].map(|it| element.required(it));
                    object.vertices.push(DVec3::new(x?, y?, z?));
                    limits::VERTICES.check(object.vertices.len())?;
                }
                ("triangles", "triangle") => {
                    if element
                        .text("paint_color")
                        .or(element.text("mmu_segmentation"))
                        .is_some()
                    {
                        self.skipped
                            .insert("colours that were painted in a slicer are left out");
                    }
                    object.add_triangle(element)?;
                }
                ("components", "component") => object.components.push(element.reference()?),
                ("mesh", "beamlattice") => _ = self.skipped.insert("beam lattices are left out"),
                ("object", "booleanshape") => {
                    _ = self.skipped.insert("Boolean shapes are left out")
                }
                _ => {}
            }
            return Ok(());
        }
        match (self.groups.get_mut(&id), element.name) {
            (Some(Group::Materials(all)), "base") => {
                all.push((
                    element.optional("name")?.unwrap_or_default(),
                    element.color("displaycolor")?,
                ));
            }
            (Some(Group::Colors(all)), "color") => all.push(element.color("color")?),
            (Some(Group::Uvs { uvs, .. }), "tex2coord") => {
                uvs.push(Vec2::new(
                    element.required("u")?,
                    1.0 - element.required::<f32>("v")?,
                ));
            }
            (Some(Group::Composites { shares, .. }), "composite") => {
                shares.push(element.list("values")?)
            }
            (Some(Group::Layers { indices, .. }), "multi") => {
                indices.push(element.list("pindices")?)
            }
            _ => {}
        }
        Ok(())
    }
}

impl Object {
    fn add_triangle(&mut self, element: &Element) -> Result<()> {
        let [a, b, c] = ["v1", "v2", "v3"].map(|it| element.required(it));
        self.triangles.push([a?, b?, c?]);
        let group = element.optional("pid")?.or(self.property.map(|it| it.0));
        self.properties
            .push(match (group, element.optional("p1")?) {
                (Some(group), Some(first)) => {
                    let [second, third] = ["p2", "p3"].map(|it| element.optional(it));
                    Some((
                        group,
                        [first, second?.unwrap_or(first), third?.unwrap_or(first)],
                    ))
                }
                _ => self.property.map(|(group, index)| (group, [index; 3])),
            });
        limits::TRIANGLES.check(self.triangles.len())
    }
}
