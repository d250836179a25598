//! A scene's things of one kind, and the handles that name them.

use super::Item;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

/// Names one thing in the scene that gave it out, and in that scene's clones. It outlasts every edit
/// but the thing's removal, and is never given out again.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

// Deriving these would ask the same of `T`.
impl<T> Copy for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// It reads as a slice, in the order of addition. Only its [`Scene`](super::Scene) changes it.
#[derive(Clone, Debug)]
pub struct Table<T: Item> {
    /// In increasing order.
    ids: Vec<Id<T>>,
    pub(super) items: Vec<T::Stored>,
    next: u32,
}

impl<T: Item> Default for Table<T> {
    fn default() -> Self {
        Self {
            ids: Vec::new(),
            items: Vec::new(),
            next: 0,
        }
    }
}

impl<T: Item> std::ops::Deref for Table<T> {
    type Target = [T::Stored];

    fn deref(&self) -> &Self::Target {
        &self.items
    }
}

impl<T: Item> Table<T> {
    /// The handle of each, in the same order.
    pub fn ids(&self) -> &[Id<T>] {
        &self.ids
    }

    /// Where a thing stands in that order. Removing an earlier one moves it up.
    pub fn position(&self, id: Id<T>) -> Option<usize> {
        let unmoved = (self.ids.get(id.0 as usize) == Some(&id)).then_some(id.0 as usize);
        unmoved.or_else(|| self.ids.binary_search_by_key(&id.0, |it| it.0).ok())
    }

    pub(super) fn push(&mut self, item: T::Stored) -> Id<T> {
        let id = Id(self.next, PhantomData);
        self.next += 1;
        self.ids.push(id);
        self.items.push(item);
        id
    }

    pub(super) fn remove(&mut self, position: usize) {
        self.ids.remove(position);
        self.items.remove(position);
    }

    /// Keeps those whose place in `kept` is true.
    pub(super) fn retain(&mut self, kept: &[bool]) {
        let [mut ids, mut items] = [kept.iter(), kept.iter()];
        self.ids.retain(|_| ids.next() == Some(&true));
        self.items.retain(|_| items.next() == Some(&true));
    }
}
