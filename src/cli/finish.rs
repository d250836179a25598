//! The last steps of a picture, which `render`, `merge` and `post` share: denoise, develop, save.

use super::Result;
use super::look::LookArgs;
use crate::device::{self, Device};
use crate::output::{self, Content, Format, Radiance, Samples};
use crate::render::{self, Look, Oidn, Picture};
use std::path::Path;
use std::thread::JoinHandle;

pub struct Finish {
    pub look: Look,
    oidn: Option<Oidn>,
    compiling: Option<JoinHandle<()>>,
}

impl Finish {
    /// `exposure` is the scene's. It fails now if a denoiser would be missing later.
    pub fn new(args: &LookArgs, exposure: Option<f32>, output: &Path) -> Result<Self> {
        if args.changes_look() && Format::of(output)?.holds_radiance() {
            let output = output.display();
            log::warn!(
                "{output} holds light as it was traced: of the look, it takes only --denoise"
            );
        }
        Ok(Self {
            look: args.look(exposure, false),
            oidn: args.oidn()?,
            compiling: None,
        })
    }

    /// Compiles the post chain while the picture is traced, by developing one pixel.
    pub fn compile_ahead(&mut self, device: Device) {
        let pixel = Picture {
            size: [1, 1],
            pixels: vec![[0.0; 3]],
            aovs: None,
        };
        // A failure will show again in the real picture.
        let apply_look = move || drop(render::apply_look(&device, &pixel, &Look::default()));
        self.compiling = Some(std::thread::spawn(apply_look));
    }

    /// The pixels that the window would show.
    pub fn apply_look(&mut self, mut radiance: Radiance, device: &Device) -> Result<Vec<[u8; 4]>> {
        self.apply_oidn(&mut radiance)?;
        self.compiling.take().map(JoinHandle::join);
        Ok(render::apply_look(device, &radiance.picture, &self.look)?)
    }

    /// Saves a picture in the format that its name asks for. Plain radiance needs no device.
    pub fn save(
        &mut self,
        path: &Path,
        mut radiance: Radiance,
        device: impl FnOnce() -> Result<Device>,
    ) -> Result<()> {
        if !Format::of(path)?.holds_radiance() {
            let size = radiance.picture.size;
            return Ok(output::write_pixels(
                path,
                size,
                &self.apply_look(radiance, &device()?)?,
            )?);
        }
        self.apply_oidn(&mut radiance)?;
        if self.look.denoise {
            radiance.picture.pixels = render::denoise(&device()?, &radiance.picture)?.pixels;
        }
        if let Some(part) = radiance
            .part
            .as_mut()
            .filter(|_| self.look.denoise || self.oidn.is_some())
        {
            part.samples = Samples::default();
        }
        Ok(output::write_radiance(path, &radiance)?)
    }

    fn apply_oidn(&self, radiance: &mut Radiance) -> Result<()> {
        Ok(self
            .oidn
            .iter()
            .try_for_each(|oidn| oidn.denoise(&mut radiance.picture))?)
    }
}

/// The flags of the commands that finish a picture from files.
#[derive(clap::Args)]
pub struct FinishArgs {
    /// The device that applies the look [default: the fastest GPU]
    #[arg(long, value_name = "INDEX|NAME")]
    device: Option<String>,
    #[command(flatten)]
    look: LookArgs,
}

impl FinishArgs {
    /// Saves what was read from the file `source`.
    pub fn save(&self, path: &Path, radiance: Radiance, source: &Path) -> Result<()> {
        let mut finish = Finish::new(
            &self.look,
            radiance.part.as_ref().and_then(|part| part.exposure),
            path,
        )?;
        if self.look.uses_aovs() && radiance.content < Content::Aovs {
            let lack = format!("{} has no layers", source.display());
            let Look {
                denoise,
                outlines,
                view,
                ..
            } = finish.look;
            let shows_alpha = view == render::Aov::Alpha && radiance.content == Content::Alpha;
            if denoise || outlines || (view != render::Aov::Color && !shows_alpha) {
                let advice =
                    "which --denoise fast, --outlines and --view need. Render it with --layers";
                return Err(format!("{lack}, {advice}").into());
            } else if finish.oidn.is_some() {
                log::warn!(
                    "{lack}, so the denoiser has no guides. --layers gives a sharper result"
                );
            }
        }
        finish.save(path, radiance, || {
            Ok(Device::open(&device::choose(
                self.device.as_deref(),
                None,
            )?)?)
        })
    }
}
