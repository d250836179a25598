//! What a run renders: a scene through one camera, and the way that its pictures are saved.

use super::{Args, Identity, Product};
use crate::cli::{Result, values};
use crate::load::Loaded;
use crate::output::PictureWriter;
use crate::session::Timeline;
use clap::ArgMatches;
use std::sync::Arc;

pub struct Subject {
    /// With the scene's defaults.
    pub args: Arc<Args>,
    pub product: Product,
    pub identity: Identity,
    pub timeline: Timeline,
    pub writer: PictureWriter,
}

impl Subject {
    /// It fails now for whatever would fail once the tracing is done.
    pub fn new(args: &Args, matches: &ArgMatches, loaded: &Loaded) -> Result<Self> {
        let args = args.for_scene(&loaded.scene)?;
        let product = args.product(loaded.animation.is_some())?;
        let timeline = super::timeline(&args, product, loaded.clone());
        values::distinct(loaded.inputs(), args.all_outputs(product, &timeline)?)?;
        let look = &args.shared.look;
        look.check_mix(
            crate::scene::LightGroups::of(&loaded.scene).names(),
            loaded.base(),
        )?;
        Ok(Self {
            identity: Identity::new(&args, matches, loaded)?,
            writer: look.writer(loaded.scene.exposure(), &args.output)?,
            args: Arc::new(args),
            product,
            timeline,
        })
    }
}
