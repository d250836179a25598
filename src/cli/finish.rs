//! The flags with which `merge` and `post` finish a picture that they have read.

use super::Result;
use super::look::LookArgs;
use crate::device::{self, Device};
use crate::output::{Content, Radiance};
use crate::post::{Aov, Look};
use std::path::Path;

#[derive(clap::Args)]
pub struct FinishArgs {
    /// The device that applies the look [default: the fastest GPU]
    #[arg(long, value_name = "INDEX|NAME")]
    device: Option<String>,
    #[command(flatten)]
    pub look: LookArgs,
}

impl FinishArgs {
    /// Saves what was read from the file `source`.
    pub fn save(&self, path: &Path, radiance: Radiance, source: &Path) -> Result<()> {
        let exposure = radiance.part.as_ref().and_then(|part| part.exposure);
        let own = radiance
            .part
            .as_ref()
            .map(|part| part.look.clone())
            .unwrap_or_default();
        let groups = &radiance.picture.compositing.layout.groups;
        self.look.check_mix(groups, source)?;
        let writer = self.look.over(&own, Some(path)).writer(exposure, path)?;
        let lacks_layers = own.denoise == Some(true) && radiance.content < Content::Aovs;
        if (lacks_layers || groups.is_empty() && !own.mix.is_empty())
            && !crate::output::Format::of(path)?.holds_radiance()
        {
            log::warn!(
                "{} lacks the layers or the light groups for all of its scene's look",
                source.display()
            );
        }
        if self.look.uses_aovs() && radiance.content < Content::Aovs {
            let lack = format!("{} has no layers", source.display());
            let Look {
                denoise,
                outlines,
                view,
                ..
            } = self.look.look(None, false);
            let shows_alpha = view == Aov::Alpha && radiance.content == Content::Alpha;
            if denoise || outlines || (view != Aov::Color && !shows_alpha) {
                let advice = "which --denoise fast or neural, --outlines and --view need. Render it with --layers";
                return Err(format!("{lack}, {advice}").into());
            } else if writer.oidn.is_some() {
                log::warn!(
                    "{lack}, so the denoiser has no guides. --layers gives a sharper result"
                );
            }
        }
        writer.save(path, radiance, || {
            Ok(Device::open(&device::choose(
                self.device.as_deref(),
                None,
            )?)?)
        })
    }
}
