//! Videos, which ffmpeg encodes from pixels on a pipe.

use super::pixels::on_white;
use super::safe::Draft;
use super::{Error, Result};
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Players want even sizes and Rec. 709 colour. From 7.1 on, ffmpeg takes the colour's tags from the frames.
const FILTERS: [&str; 2] = [
    "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=black@0,scale=out_color_matrix=bt709",
    "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1",
];

/// A video being written. It replaces the file only when it is finished.
pub struct Video {
    path: PathBuf,
    ffmpeg: Child,
    messages: std::fs::File,
    draft: Option<Draft>,
    has_alpha: bool,
}

impl Video {
    /// The encoder for a file's name, the format of its pixels, and its flags.
    pub fn codec(path: &Path, has_alpha: bool) -> Result<[&'static str; 3]> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        // Left to choose, an ffmpeg without x264 takes MPEG-4 Part 2, which browsers do not play.
        Ok(match (extension.to_str(), has_alpha) {
            (Some("webm"), _) => [
                "libvpx-vp9",
                if has_alpha { "yuva420p" } else { "yuv420p" },
                "-f webm -crf 24 -b:v 0",
            ],
            (Some("mov"), true) => ["prores_ks", "yuva444p10le", "-f mov -profile:v 4444"],
            (Some("mkv"), true) => ["ffv1", "yuva444p", "-f matroska"],
            (_, true) => {
                return Err(Error::refused(
                    path,
                    "cannot hold a video with alpha; .mov, .webm and .mkv can",
                ));
            }
            (Some("mkv"), _) => ["libx264", "yuv420p", "-f matroska -crf 17"],
            (Some("mov"), _) => ["libx264", "yuv420p", "-f mov -crf 17 -movflags +faststart"],
            _ => ["libx264", "yuv420p", "-f mp4 -crf 17 -movflags +faststart"],
        })
    }

    pub fn start(
        path: &Path,
        [width, height]: [u32; 2],
        fps: f32,
        has_alpha: bool,
    ) -> Result<Self> {
        let [encoder, format, encoding] = Self::codec(path, has_alpha)?;
        let draft = Draft::new(path).map_err(Error::writing(path))?;
        let messages = tempfile::tempfile().map_err(Error::writing(path))?;
        let (given, [scale, tags]) = (if has_alpha { "rgba" } else { "rgb24" }, FILTERS);
        check_encoder(path, encoder)?;
        // The prefix keeps any name from being read as a flag or an address.
        let mut target = OsString::from("file:");
        target.push(draft.file.path());
        let flags = format!(
            "-y -v error -f rawvideo -pix_fmt {given} -s {width}x{height} -r {fps} -i - -vf {scale},format={format},{tags} \
             -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -c:v {encoder} {encoding}"
        );
        let mut command = Command::new("ffmpeg");
        command
            .args(flags.split(' '))
            .arg(target)
            .stdin(Stdio::piped());
        command.stderr(messages.try_clone().map_err(Error::writing(path))?);
        // Ctrl-C is for claro, which then ends the video properly.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let ffmpeg = command.spawn().map_err(Error::writing(path))?;
        Ok(Self {
            path: path.to_owned(),
            ffmpeg,
            messages,
            draft: Some(draft),
            has_alpha,
        })
    }

    /// Adds a frame of sRGB pixels, top row first. Without alpha, it shows white where it is transparent.
    pub fn add(&mut self, pixels: &[[u8; 4]]) -> Result<()> {
        let pipe = self.ffmpeg.stdin.as_mut();
        let write = |pipe: &mut std::process::ChildStdin| match self.has_alpha {
            true => pipe.write_all(pixels.as_flattened()),
            false => pipe.write_all(on_white(pixels).as_flattened()),
        };
        match pipe.map(write) {
            Some(Ok(())) => Ok(()),
            _ => Err(self.failure()),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        match (self.ffmpeg.wait(), self.draft.take()) {
            (Ok(status), Some(draft)) if status.success() => {
                draft.finish().map_err(Error::writing(&self.path))
            }
            _ => Err(self.failure()),
        }
    }

    fn failure(&mut self) -> Error {
        let mut said = String::new();
        let _ = self.ffmpeg.wait();
        let _ = self
            .messages
            .rewind()
            .and_then(|()| self.messages.read_to_string(&mut said));
        Error::writing(&self.path)(io::Error::other(format!("ffmpeg failed: {}", said.trim())))
    }
}

/// Fails before any frame is rendered, where ffmpeg would only after the first.
fn check_encoder(path: &Path, encoder: &str) -> Result<()> {
    let listed = Command::new("ffmpeg")
        .args(["-v", "error", "-encoders"])
        .stdin(Stdio::null())
        .output();
    let listed = listed.map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Error::refused(
            path,
            "needs ffmpeg. Install it, or save frames with -o frame_####.png",
        ),
        _ => Error::writing(path)(cause),
    })?;
    let names = String::from_utf8_lossy(&listed.stdout);
    // An ffmpeg that lists nothing is out of order, and will say how.
    if names.is_empty() || names.split_whitespace().any(|it| it == encoder) {
        return Ok(());
    }
    let reason = format!(
        "needs the encoder {encoder}, which this ffmpeg lacks. Install a build that has it, try another \
         of .mp4 and .webm, or save frames with -o frame_####.png"
    );
    Err(Error::refused(path, reason))
}

impl Drop for Video {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}
