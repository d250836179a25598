//! A virtual X display with claro's window on it, xdotool for hands, and the screen's pixels for eyes.

use crate::common::{Running, claro, succeed};
use image::{Rgb, RgbImage};
use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub struct Desktop {
    server: Running,
    display: String,
    screen: TempDir,
    /// Programs run in it.
    folder: TempDir,
}

impl Desktop {
    pub fn start() -> Self {
        let [screen, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let mut command = Command::new("Xvfb");
        command.args("-displayfd 1 -noreset -nolisten tcp -screen 0 1024x768x24 -fbdir".split(' '));
        let mut server = Running::start(
            command
                .arg(screen.path())
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        );
        let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        let display = format!(":{}", lines.next().expect("Xvfb starts").unwrap());
        Self {
            server,
            display,
            screen,
            folder,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn widget_list(&self) -> PathBuf {
        self.screen.path().join("widgets.json")
    }

    /// Points a command at this display.
    pub fn on(&self, mut command: Command) -> Command {
        command
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY");
        command
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env("CLARO_CONFIG_DIR", self.screen.path())
            .env("CLARO_WIDGETS", self.widget_list())
            .current_dir(&self.folder);
        command
    }

    /// claro with these arguments, which hold no spaces of their own.
    pub fn claro(&self, arguments: &str) -> Command {
        let mut command = self.on(claro());
        command.args(arguments.split_whitespace());
        command
    }

    /// Starts a window, and gives it the keyboard as a window manager would.
    pub fn open(&self, command: &mut Command) -> Window<'_> {
        _ = fs::remove_file(self.widget_list());
        let log = self.screen.path().join("stderr");
        let process = Running::start(command.stderr(File::create(&log).unwrap()));
        let mut window = Window {
            desktop: self,
            process: process.into(),
            log,
            id: String::new(),
        };
        let mut id = String::new();
        window.until("the window opens", |_| {
            let found = self
                .xdotool("search --onlyvisible --name ^claro")
                .output()
                .unwrap();
            id = String::from_utf8(found.stdout).unwrap().trim().to_owned();
            !id.is_empty()
        });
        window.id = id;
        window.act("windowfocus --sync %1");
        window
    }

    fn xdotool(&self, arguments: &str) -> Command {
        let mut command = self.on(Command::new("xdotool"));
        command.args(arguments.split_whitespace());
        command
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Asked politely, the server removes its socket.
        self.server.signal("TERM");
        let _ = self.server.0.wait();
    }
}

/// It lies at the screen's top left.
pub struct Window<'a> {
    pub desktop: &'a Desktop,
    pub process: RefCell<Running>,
    log: PathBuf,
    pub id: String,
}

impl Window<'_> {
    /// Runs xdotool's commands, in which `%1` is the window.
    #[track_caller]
    pub fn act(&self, commands: &str) -> String {
        succeed(&mut self.desktop.xdotool(&commands.replace("%1", &self.id)))
    }

    pub fn click(&self, [x, y]: [u32; 2]) {
        self.act(&format!("mousemove {x} {y} click 1"));
    }

    pub fn drag(&self, button: u8, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
        self.act(&format!(
            "mousemove {x} {y} mousedown {button} mousemove {to_x} {to_y} mouseup {button}"
        ));
    }

    /// Drags a swatch or a tab, which takes a few frames.
    pub fn carry(&self, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
        self.act(&format!(
            "mousemove {x} {y} mousedown 1 mousemove {} {} mousemove {to_x} {to_y} mouseup 1",
            x + 9,
            y + 9
        ));
    }

    pub fn title(&self) -> String {
        self.act("getwindowname %1")
    }

    /// The samples that the title tells of.
    pub fn spp(&self) -> u32 {
        let title = self.title();
        let counts = title
            .split(" | ")
            .find_map(|part| part.strip_suffix(" spp"));
        counts.map_or(0, |count| count.parse().unwrap())
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// The whole screen. Xvfb keeps it in a file, after a header and a table of colours.
    pub fn look(&self) -> RgbImage {
        let file = fs::read(self.desktop.screen.path().join("Xvfb_screen0")).unwrap();
        let word = |i: usize| u32::from_be_bytes(file[4 * i..][..4].try_into().unwrap());
        let (start, width, height) = (word(0) + 12 * word(19), word(4), word(5));
        RgbImage::from_fn(width, height, |x, y| {
            let at = (start + y * word(12) + 4 * x) as usize;
            Rgb([file[at + 2], file[at + 1], file[at]])
        })
    }

    /// Waits for something, while the program lives.
    #[track_caller]
    pub fn until(&self, what: &str, mut happened: impl FnMut(&Self) -> bool) {
        crate::common::wait_until(what, || {
            let status = self.process.borrow_mut().0.try_wait().unwrap();
            assert!(
                status.is_none(),
                "{status:?} before {what}:\n{}",
                self.log()
            );
            happened(self)
        });
    }

    /// Waits until the screen has this hue about a point.
    #[track_caller]
    pub fn until_hue(&self, at: [u32; 2], wanted: Hue) {
        self.until(&format!("{at:?} is {wanted:?}"), |window| {
            hue(&window.look(), at) == wanted
        });
    }

    /// Waits for the program to end with this status, and gives what it said.
    #[track_caller]
    pub fn ends_with(self, status: i32) -> String {
        let got = self.process.borrow_mut().status();
        assert_eq!(got, Some(status), "{}", self.log());
        self.log()
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let name = format!("screen{}.png", self.desktop.display.replace(':', "-"));
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
            let saved = self.look().save(&path);
            eprintln!("{}\nThe screen is in {path:?}: {saved:?}", self.log());
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hue {
    Red,
    Green,
    Blue,
    Black,
    Grey,
}

/// The hue of the five by five pixels about a point.
pub fn hue(picture: &RgbImage, [x, y]: [u32; 2]) -> Hue {
    let patch = (0..25).map(|i| {
        picture
            .get_pixel(x + i % 5 - 2, y + i / 5 - 2)
            .0
            .map(f32::from)
    });
    let mean = patch.map(glam::Vec3::from).sum::<glam::Vec3>() / 25.0;
    let (most, middle) = (
        mean.max_element(),
        mean.element_sum() - mean.max_element() - mean.min_element(),
    );
    match mean.max_position() {
        _ if most < 8.0 => Hue::Black,
        channel if most > 1.5 * middle => [Hue::Red, Hue::Green, Hue::Blue][channel],
        _ => Hue::Grey,
    }
}

pub fn read_picture(path: &Path) -> RgbImage {
    image::open(path).unwrap().into_rgb8()
}

/// The largest difference of a channel, over the pixels of the first picture.
pub fn difference(a: &RgbImage, b: &RgbImage) -> u8 {
    let each = a
        .enumerate_pixels()
        .flat_map(|(x, y, p)| p.0.into_iter().zip(b.get_pixel(x, y).0));
    each.map(|(a, b)| a.abs_diff(b)).max().unwrap()
}
