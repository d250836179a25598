//! Which material a prim has: its own, an ancestor's, or that of a collection that it is in.

use super::values::{Values, failed, word};
use crate::scene::Result;
use openusd::sdf::Path;
use openusd::usd::{Collection, MembershipQuery, is_collection_api_path};
use std::rc::Rc;

#[derive(Clone)]
struct Binding {
    material: Path,
    /// Without one, it binds all that is below its prim.
    collection: Option<Rc<MembershipQuery>>,
    /// Whether it wins over those of the prims below.
    is_strong: bool,
}

/// Those of a prim and of the prims above it, the strongest first.
#[derive(Clone, Default)]
pub struct Bindings(Vec<Binding>);

impl Bindings {
    /// With those of a prim that lies below.
    pub fn with(&self, prim: &Values) -> Result<Self> {
        let names = prim.prim.property_names().map_err(failed)?;
        let mut names: Vec<_> = names
            .iter()
            .filter(|it| it.starts_with("material:binding"))
            .collect();
        // Preview surfaces are what is read, so bindings for previews come first.
        let purpose = |name: &str| {
            name.split(':')
                .find_map(|it| ["preview", "", "full"].iter().position(|p| *p == it))
        };
        names.sort_by_key(|it| (purpose(it).unwrap_or(1), !it.contains(":collection:")));
        let mut own = Vec::new();
        for name in names {
            let targets = prim.targets(name)?;
            let (collections, materials): (Vec<_>, Vec<_>) =
                targets.into_iter().partition(Path::is_property_path);
            let members = collections.first().and_then(is_collection_api_path);
            let members = members.map(|(at, name)| {
                Collection::new(at, name).compute_membership_query(prim.prim.stage())
            });
            let (collection, is_strong) = (
                members.transpose().map_err(failed)?.map(Rc::new),
                is_strong(prim, name)?,
            );
            own.extend(materials.into_iter().next().map(|material| Binding {
                material,
                collection,
                is_strong,
            }));
        }
        let (strong, weak): (Vec<_>, Vec<_>) = self.0.iter().cloned().partition(|it| it.is_strong);
        let mut all = [strong, own, weak].concat();
        // Nothing after a binding that takes in everything can win.
        if let Some(last) = all
            .iter()
            .position(|it| it.collection.is_none() && it.is_strong)
        {
            all.truncate(last + 1);
        }
        Ok(Self(all))
    }

    pub fn material(&self, prim: &Path) -> Option<&Path> {
        let applies = |it: &&Binding| {
            it.collection
                .as_ref()
                .is_none_or(|it| it.is_path_included(prim))
        };
        self.0.iter().find(applies).map(|it| &it.material)
    }

    /// All that they mean to the prims below; or `None`, if that depends on those prims' paths.
    pub fn summary(&self) -> Option<Option<(Path, bool)>> {
        let are_direct = self.0.iter().all(|it| it.collection.is_none());
        are_direct.then(|| self.0.first().map(|it| (it.material.clone(), it.is_strong)))
    }
}

fn is_strong(prim: &Values, name: &str) -> Result<bool> {
    let opinions = prim
        .prim
        .relationship(name)
        .property_stack()
        .map_err(failed)?;
    let strength = opinions.iter().find_map(|(layer, path)| {
        let layer = prim.prim.stage().layer(layer)?;
        word(
            layer
                .data()
                .try_field(path, "bindMaterialAs")
                .ok()??
                .into_owned(),
        )
    });
    Ok(strength.as_deref() == Some("strongerThanDescendants"))
}
