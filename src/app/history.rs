//! The scene as it is being edited, with undo and redo.

use super::rebase::rebase;
use crate::load::Loaded;
use crate::scene::{Result, Scene};
use std::collections::VecDeque;
use std::sync::Arc;

/// The steps that can be undone.
const DEPTH: usize = 100;

#[derive(Clone, Default)]
struct Version {
    /// What the scene is made of. The two share their handles. `None` until the first scene is in.
    loaded: Option<Arc<Loaded>>,
    scene: Arc<Scene>,
}

impl From<Loaded> for Version {
    fn from(loaded: Loaded) -> Self {
        Self {
            scene: Arc::new(loaded.scene.clone()),
            loaded: Some(Arc::new(loaded)),
        }
    }
}

/// Each version of the scene is its own allocation, so comparing pointers tells them apart.
#[derive(Default)]
pub struct History {
    now: Version,
    /// The version that is on disk.
    saved: Version,
    undo: VecDeque<Version>,
    redo: Vec<Version>,
    /// Whether more edits belong to the last step, as all of one drag does.
    in_gesture: bool,
}

impl History {
    pub fn new(loaded: Loaded) -> Self {
        let now = Version::from(loaded);
        Self {
            saved: now.clone(),
            now,
            ..Self::default()
        }
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.now.scene
    }

    pub fn loaded(&self) -> Option<&Arc<Loaded>> {
        self.now.loaded.as_ref()
    }

    /// An edit that the scene refuses changes nothing.
    pub fn edit(&mut self, change: impl FnOnce(&mut Scene) -> Result<()>) -> Result<()> {
        let mut scene = Scene::clone(&self.now.scene);
        change(&mut scene)?;
        self.go_on(Version {
            scene: Arc::new(scene),
            loaded: self.now.loaded.clone(),
        });
        Ok(())
    }

    /// Goes on with a scene that is made of other things, as a step of its own.
    pub fn replace(&mut self, loaded: Loaded) {
        self.end_gesture();
        self.go_on(loaded.into());
        self.end_gesture();
    }

    fn go_on(&mut self, version: Version) {
        let before = std::mem::replace(&mut self.now, version);
        if !std::mem::replace(&mut self.in_gesture, true) {
            self.remember(before);
        }
        self.redo.clear();
    }

    /// Makes the next edit a step of its own.
    pub fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    /// Takes a new version from disk, and carries unsaved edits over to it. The only step that is
    /// left goes back to the scene as it was edited, so that reloads do not pile up meshes.
    pub fn reload(&mut self, loaded: Loaded, is_same_file: bool) {
        let old = std::mem::replace(self, Self::new(loaded));
        if old.is_edited() {
            match self.carry_over(&old, is_same_file) {
                Ok(merged) => self.now = merged,
                Err(error) => log::warn!("the unsaved edits are one undo away: {error}"),
            }
            self.remember(old.now);
        }
    }

    fn carry_over(&self, old: &Self, is_same_file: bool) -> Result<Version> {
        let (base, mine, mut theirs) = (&old.saved.scene, &old.now.scene, self.now.clone());
        if let (Some(saved), Some(edited), Some(new)) =
            (&old.saved.loaded, &old.now.loaded, &self.now.loaded)
            && !Arc::ptr_eq(saved, edited)
        {
            // Where only a model or a texture is new, all of the edits stand, unless they name a part that has gone.
            if let Some(Ok(same)) = is_same_file.then(|| new.in_place_of(edited, mine)) {
                return Ok(same.into());
            }
            theirs = new.with_objects_added(base, edited, mine)?.into();
        }
        Ok(Version {
            scene: Arc::new(rebase(base, mine, &theirs.scene)?),
            ..theirs
        })
    }

    fn remember(&mut self, version: Version) {
        self.undo.push_front(version);
        self.undo.truncate(DEPTH);
    }

    pub fn undo(&mut self) {
        if let Some(version) = self.undo.pop_front() {
            self.redo.push(std::mem::replace(&mut self.now, version));
        }
        self.end_gesture();
    }

    pub fn redo(&mut self) {
        if let Some(version) = self.redo.pop() {
            let before = std::mem::replace(&mut self.now, version);
            self.undo.push_front(before);
        }
        self.end_gesture();
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn is_edited(&self) -> bool {
        !Arc::ptr_eq(&self.now.scene, &self.saved.scene)
    }

    pub fn mark_saved(&mut self) {
        self.saved = self.now.clone();
        self.end_gesture();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set_rotation(scene: &mut Scene, rotation: f32) -> Result<()> {
        scene.set_environment(crate::scene::Environment {
            rotation,
            ..Default::default()
        })
    }

    fn cornell() -> Loaded {
        crate::load::load(None, &Default::default()).unwrap()
    }

    fn turn(history: &mut History, degrees: f32) {
        history.edit(|scene| set_rotation(scene, degrees)).unwrap();
    }

    fn state(history: &History) -> (f32, bool) {
        (history.scene().environment().rotation, history.is_edited())
    }

    #[test]
    fn a_gesture_is_one_step() {
        let mut history = History::new(cornell());
        (1..=3).for_each(|i| turn(&mut history, i as f32));
        history.end_gesture();
        turn(&mut history, 9.0);
        history.undo();
        assert_eq!(state(&history), (3.0, true));
        history.undo();
        assert_eq!(state(&history), (0.0, false));
        history.redo();
        turn(&mut history, 5.0);
        assert!(!history.can_redo());
    }

    #[test]
    fn an_added_object_outlasts_a_reload_and_can_be_undone() {
        for is_same_file in [false, true] {
            let mut history = History::new(cornell());
            let count = history.scene().instances().len();
            let added = cornell().restructured(history.scene(), &Default::default(), |it| {
                it.objects().push(Default::default());
                Ok(())
            });
            history.replace(added.unwrap());
            history.undo();
            assert_eq!(
                (history.scene().instances().len(), history.is_edited()),
                (count, false)
            );
            history.redo();
            history.reload(cornell(), is_same_file);
            assert_eq!(
                (history.scene().instances().len(), history.is_edited()),
                (count + 1, true)
            );
        }
    }

    #[test]
    fn a_reload_keeps_unsaved_edits_or_leaves_them_one_undo_away() {
        let mut history = History::new(cornell());
        turn(&mut history, 1.0);
        let mut file = cornell();
        history.reload(file.clone(), false);
        assert_eq!(state(&history), (1.0, true));
        set_rotation(&mut file.scene, 2.0).unwrap();
        history.reload(file, false);
        assert_eq!(state(&history), (2.0, true));
        history.undo();
        assert_eq!(state(&history), (1.0, true));
    }
}
