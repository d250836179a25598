//! What to render into files, and how they are to be made.

use super::form::form;
use crate::app::editor::{Editor, FPS};
use crate::app::render_job::{JobProduct, RenderJob};
use crate::output::{self, Format};
use egui::Ui;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Still,
    EveryCamera,
    Turntable,
    Animation,
}

#[derive(Default)]
pub struct RenderDialog {
    kind: Kind,
    /// As it was typed, and the scene that it was made up for.
    pub path: String,
    named_after: PathBuf,
    sixteen_bits: bool,
    passes: bool,
}

impl RenderDialog {
    /// Everything above the file's name.
    pub fn options(&mut self, ui: &mut Ui, editor: &mut Editor) {
        ui.heading("Render");
        let kinds = [
            (Kind::Still, "Still", true),
            (
                Kind::EveryCamera,
                "Every view",
                !editor.scene().cameras().is_empty(),
            ),
            (Kind::Turntable, "Turntable", true),
            (Kind::Animation, "Animation", editor.animated_frames() > 0),
        ];
        let (before, scene) = (self.kind, editor.document.path().to_owned());
        ui.horizontal(|ui| {
            for (kind, name, is_possible) in kinds {
                let button = ui.add_enabled(
                    is_possible,
                    egui::Button::selectable(self.kind == kind, name),
                );
                if button
                    .on_disabled_hover_text(if kind == Kind::Animation {
                        "Nothing moves. Set camera keys on the timeline"
                    } else {
                        "Save views in the Camera tab"
                    })
                    .clicked()
                {
                    self.kind = kind;
                } else if self.kind == kind && !is_possible {
                    self.kind = Kind::Still;
                }
            }
        });
        let moves = |kind| matches!(kind, Kind::Turntable | Kind::Animation);
        if self.named_after != scene || moves(before) != moves(self.kind) {
            let stem = if self.named_after == scene {
                PathBuf::from(&self.path)
            } else {
                scene.clone()
            };
            self.path = stem
                .with_extension(if moves(self.kind) { "mp4" } else { "png" })
                .display()
                .to_string();
            self.named_after = scene;
        }
        super::picture::size_and_samples(ui, editor);
        let format = Format::of(Path::new(self.path.trim())).ok();
        form(ui, "files", |form| {
            _ = matches!(format, Some(Format::Png | Format::Exr))
                && form.toggle("16 bits", &mut self.sixteen_bits);
            _ = format == Some(Format::Exr) && form.toggle("All passes", &mut self.passes);
        });
        ui.weak(match moves(self.kind) {
            true => "A video (.mp4; with alpha .mov or .webm), or frames (frame_####.png)",
            false if self.kind == Kind::EveryCamera => {
                "A .png, .jpg, .exr or .hdr. Each view adds its name"
            }
            false => "A .png, .jpg, .exr or .hdr",
        });
    }

    /// Whether a render to this path would take the place of a file.
    pub fn replaces(&self, editor: &Editor, path: &Path) -> bool {
        let views = output::file_words(editor.scene().cameras().iter().map(|it| it.name.as_str()));
        match self.kind {
            Kind::EveryCamera => views.iter().any(|it| output::with_word(path, it).exists()),
            _ => path.exists() || output::is_numbered(path) && output::numbered(path, 1).exists(),
        }
    }

    pub fn job(&self, editor: &Editor, output: PathBuf) -> output::Result<RenderJob> {
        let format = Format::of(&output)?;
        output::check(&output)?;
        Ok(RenderJob {
            scene: PathBuf::new(),
            product: match self.kind {
                Kind::Still => JobProduct::Still(
                    editor
                        .playback
                        .frame
                        .filter(|_| editor.animated_frames() > 0)
                        .map(|it| it + 1),
                ),
                Kind::EveryCamera => JobProduct::EveryCamera,
                Kind::Turntable => JobProduct::Turntable,
                Kind::Animation => JobProduct::Animation(
                    editor
                        .playback
                        .length
                        .map_or(editor.animated_frames(), |_| editor.last_frame() + 1)
                        .max(1),
                ),
            },
            fps: FPS,
            sixteen_bits: self.sixteen_bits && matches!(format, Format::Png | Format::Exr),
            passes: self.passes && format == Format::Exr,
            video_alpha: editor.settings.transparent
                && format == Format::Video
                && output::Video::codec(&output, true).is_ok(),
            uses_oidn: false,
            output,
        })
    }
}
