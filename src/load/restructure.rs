//! Edits of what a scene is made of. The scene is described as its file would be, that is changed, and the
//! result is put together from what has been read already. So it is exactly what a save and a load would give.

use super::{LoadOptions, Loaded, finish, reload};
use crate::formats::common::context::{ReadContext, guarded};
use crate::formats::ron::read::{Assembly, ReadCache};
use crate::formats::ron::write::{Described, Original, describe_at};
use crate::formats::ron::{self, ImageSource, SourceText, schema};
use crate::scene::{Image, InlineMaterial, Result, Scene};
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

impl Loaded {
    /// The path that those in its description are relative to.
    pub fn base(&self) -> &Path {
        self.path().unwrap_or(Path::new("cornell.ron"))
    }

    fn describe(&self, at: &Path, edited: &Scene, apart: &HashSet<usize>) -> Result<Described> {
        let (scene, origin) = (&self.scene, &*self.origin);
        describe_at(at, &Original { scene, origin }, edited, apart, &|_| false)
    }

    /// `edited`, after a change of its description. Each placement in `apart` has an object of its own there.
    pub fn restructured(
        &self,
        edited: &Scene,
        apart: &HashSet<usize>,
        change: impl FnOnce(&mut Described) -> Result<()>,
    ) -> Result<Self> {
        let mut described = self.describe(self.base(), edited, apart)?;
        change(&mut described)?;
        self.assembled(described.file, edited)
    }

    /// `edited` is the scene whose environment it keeps.
    fn assembled(&self, file: schema::Scene, edited: &Scene) -> Result<Self> {
        let context = ReadContext::default();
        let mut assembly = self.assembly(&context);
        let source = SourceText {
            text: "",
            path: self.base(),
        };
        let environment = |_: &_| Ok(Default::default());
        guarded(|| assembly.add_file(file, &source, &environment))?;
        let options = LoadOptions {
            is_editable: true,
            ..LoadOptions::default()
        };
        let mut new = finish(
            assembly,
            Some(edited.environment().clone()),
            &options,
            Some(self),
        )?;
        reload::share_allocations(edited, &mut new.scene).map(|()| new)
    }

    fn assembly<'a>(&self, context: &'a ReadContext) -> Assembly<'a> {
        Assembly::new(
            self.path(),
            self.scene.offset(),
            context,
            self.origin.cache.clone(),
        )
    }

    /// A material as a scene file gives it, with paths from the current folder. It can be saved with this scene.
    pub fn read_material(
        &self,
        name: &str,
        written: &ron::material::Material,
    ) -> Result<InlineMaterial> {
        let (context, source) = (
            ReadContext::default(),
            SourceText {
                text: "",
                path: Path::new(""),
            },
        );
        guarded(|| ron::material(&name.into(), written, &source, &mut self.assembly(&context)))
    }

    /// An image that can be saved with this scene.
    pub fn read_image(&self, file: &Path) -> Result<Arc<Image>> {
        guarded(|| {
            self.cache().image(&ImageSource::of(file), || {
                ReadContext::default().image(file)
            })
        })
    }

    pub fn cache(&self) -> &ReadCache {
        &self.origin.cache
    }

    /// The scene file as it was read; `None` for a model.
    pub fn file(&self) -> Option<&schema::Scene> {
        self.origin.file.as_ref()
    }

    /// All of `edited`, a version of `earlier`, made of the models and images that were read for this one.
    pub fn in_place_of(&self, earlier: &Self, edited: &Scene) -> Result<Self> {
        self.assembled(
            earlier.describe(self.base(), edited, &HashSet::new())?.file,
            edited,
        )
    }

    /// With the objects that `edited`, a version of `earlier`, has and `base` has not.
    pub fn with_objects_added(&self, base: &Scene, earlier: &Self, edited: &Scene) -> Result<Self> {
        let known: HashSet<_> = base.instances().iter().map(|it| &it.name).collect();
        let each = || {
            earlier
                .scene
                .instances()
                .iter()
                .zip(&earlier.origin.instances)
        };
        let old: HashSet<_> = each()
            .filter(|(it, _)| known.contains(&it.name))
            .map(|it| it.1.placement)
            .collect();
        let added: HashSet<_> = each()
            .map(|it| it.1.placement)
            .filter(|it| !old.contains(it))
            .collect();
        let mine = earlier.describe(self.base(), edited, &added)?;
        self.restructured(
            &self.scene,
            &HashSet::new(),
            |Described { file, .. }| {
                let mut places: Vec<_> = added
                    .iter()
                    .filter_map(|it| mine.object_of.get(it))
                    .collect();
                places.sort_unstable();
                let objects = mine.file.objects.unwrap_or_default();
                file.objects
                    .get_or_insert_default()
                    .extend(places.into_iter().map(|it| objects[*it].clone()));
                let materials = &mut file.materials.get_or_insert(schema::Named(Vec::new())).0;
                for entry in mine.file.materials.into_iter().flat_map(|all| all.0) {
                    if self
                        .scene
                        .materials()
                        .iter()
                        .all(|it| it.name != entry.0.text)
                    {
                        materials.push(entry);
                    }
                }
                Ok(())
            },
        )
    }
}
