//! The scene as it is being edited, with undo and redo.

use super::rebase::rebase;
use crate::scene::{Result, Scene};
use std::collections::VecDeque;
use std::sync::Arc;

/// The steps that can be undone.
const DEPTH: usize = 100;

/// Each version of the scene is its own allocation, so comparing pointers tells them apart.
pub struct History {
    scene: Arc<Scene>,
    /// The version that is on disk.
    saved: Arc<Scene>,
    undo: VecDeque<Arc<Scene>>,
    redo: Vec<Arc<Scene>>,
    /// Whether more edits belong to the last step, as all of one drag does.
    in_gesture: bool,
}

impl History {
    pub fn new(scene: Scene) -> Self {
        let scene = Arc::new(scene);
        Self {
            saved: scene.clone(),
            scene,
            undo: VecDeque::new(),
            redo: Vec::new(),
            in_gesture: false,
        }
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// An edit that the scene refuses changes nothing.
    pub fn edit(&mut self, change: impl FnOnce(&mut Scene) -> Result<()>) -> Result<()> {
        let mut scene = Scene::clone(&self.scene);
        change(&mut scene)?;
        let before = std::mem::replace(&mut self.scene, Arc::new(scene));
        if !std::mem::replace(&mut self.in_gesture, true) {
            self.remember(before);
        }
        self.redo.clear();
        Ok(())
    }

    /// Makes the next edit a step of its own.
    pub fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    /// Takes a new version from disk, and carries unsaved edits over to it. The only step that is
    /// left goes back to the scene as it was edited, so that reloads do not pile up meshes.
    pub fn reload(&mut self, scene: Scene) {
        let old = std::mem::replace(self, Self::new(scene));
        if old.is_edited() {
            match rebase(&old.saved, &old.scene, &self.saved) {
                Ok(merged) => self.scene = Arc::new(merged),
                Err(error) => log::warn!("the unsaved edits are one undo away: {error}"),
            }
            self.remember(old.scene);
        }
    }

    fn remember(&mut self, scene: Arc<Scene>) {
        self.undo.push_front(scene);
        self.undo.truncate(DEPTH);
    }

    pub fn undo(&mut self) {
        if let Some(scene) = self.undo.pop_front() {
            self.redo.push(std::mem::replace(&mut self.scene, scene));
        }
        self.end_gesture();
    }

    pub fn redo(&mut self) {
        if let Some(scene) = self.redo.pop() {
            let before = std::mem::replace(&mut self.scene, scene);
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
        !Arc::ptr_eq(&self.scene, &self.saved)
    }

    pub fn mark_saved(&mut self) {
        self.saved = self.scene.clone();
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

    fn turn(history: &mut History, degrees: f32) {
        history.edit(|scene| set_rotation(scene, degrees)).unwrap();
    }

    fn state(history: &History) -> (f32, bool) {
        (history.scene().environment().rotation, history.is_edited())
    }

    #[test]
    fn a_gesture_is_one_step() {
        let mut history = History::new(Scene::default());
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
    fn a_reload_keeps_unsaved_edits_or_leaves_them_one_undo_away() {
        let mut history = History::new(Scene::default());
        turn(&mut history, 1.0);
        let mut file = Scene::default();
        history.reload(file.clone());
        assert_eq!(state(&history), (1.0, true));
        set_rotation(&mut file, 2.0).unwrap();
        history.reload(file);
        assert_eq!(state(&history), (2.0, true));
        history.undo();
        assert_eq!(state(&history), (1.0, true));
    }
}
