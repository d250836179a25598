//! Telling shared images apart without reading them.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Equal only to the same allocation, which it keeps alive.
pub struct ByAddress<T>(pub Arc<T>);

impl<T> ByAddress<T> {
    pub fn to(shared: &Arc<T>) -> Self {
        Self(shared.clone())
    }
}

impl<T> Clone for ByAddress<T> {
    fn clone(&self) -> Self {
        Self::to(&self.0)
    }
}

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for ByAddress<T> {}

impl<T> Hash for ByAddress<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// Each distinct item once, in the order that they first come.
pub fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items
        .into_iter()
        .filter(|item| seen.insert(item.clone()))
        .collect()
}
