//! Photometric files (IES LM-63, from 1986 to 2019), of type C.

use super::common::context::ReadContext;
use super::common::input::{Input, text};
use super::common::limits;
use crate::scene::Profile;
use crate::scene::error::{Result, bail, fault};
use std::path::Path;

pub fn read(path: &Path, context: &ReadContext) -> Result<Profile> {
    let read = |input: Input| {
        limits::PROFILE.check(input.size())?;
        parse(&text(&input.whole()?))
    };
    Ok(Profile {
        file: Some(path.into()),
        ..context
            .open(path)
            .and_then(read)
            .map_err(|e| e.in_file(path))?
    })
}

pub fn parse(text: &str) -> Result<Profile> {
    let text = text.replace("\r\n", "\n");
    let mut lines = text.split(['\n', '\r']).zip(1..);
    let tilt = lines.find_map(|(line, _)| {
        let (key, value) = line.split_once('=')?;
        key.trim()
            .eq_ignore_ascii_case("TILT")
            .then(|| value.trim())
    });
    let tilt =
        tilt.ok_or_else(|| fault!("it has no TILT line: it is not an IES file, or is cut short"))?;
    let words = lines.flat_map(|(line, number)| {
        let words = line.split(|c: char| c.is_whitespace() || ",;\x1a".contains(c));
        words
            .filter(|it| !it.is_empty())
            .map(move |it| (it, number))
    });
    let mut numbers = words.map(|(word, line)| {
        let number = word.parse().ok().filter(|it: &f32| it.is_finite());
        number.ok_or_else(|| fault!("expected a number, and found {word:?}").at(line, None))
    });
    let mut take = |count: f32, what: &str| {
        let taken = numbers
            .by_ref()
            .take(count as usize)
            .collect::<Result<Vec<_>>>()?;
        match taken.len() as f32 == count {
            true => Ok(taken),
            false => bail!(
                "it has {} numbers for its {what}; expected {count}",
                taken.len()
            ),
        }
    };
    // They say how a lamp dims when it burns at another angle than it was measured at.
    if tilt.eq_ignore_ascii_case("INCLUDE") {
        let pairs = take(2.0, "tilt")?[1];
        take(2.0 * pairs, "tilt")?;
    }
    let header = take(13.0, "header")?;
    let (polar_count, plane_count, kind) = (header[3], header[4], header[5]);
    if kind != 1.0 {
        bail!("its photometric type is {kind}, and only type C (1) is read; convert it");
    }
    let (polar, planes) = (
        take(polar_count, "vertical angles")?,
        take(plane_count, "horizontal angles")?,
    );
    // The candela multiplier, and the ballast factor.
    let gain = header[2] * if header[10] > 0.0 { header[10] } else { 1.0 };
    let values = take(polar_count * plane_count, "candelas")?;
    let around = all_the_way_round(&planes)?;
    let plane = |index: usize| &values[index * polar.len()..][..polar.len()];
    let candelas = around
        .iter()
        .flat_map(|it| plane(it.1))
        .map(|it| (gain * it).max(0.0))
        .collect();
    Profile::new(polar, around.iter().map(|it| it.0).collect(), candelas)
}

/// Angles from 0 to 360, each with the file's plane that holds there. Its first and last angles say how it is symmetric.
fn all_the_way_round(planes: &[f32]) -> Result<Vec<(f32, usize)>> {
    if !planes.is_sorted_by(|a, b| a < b) {
        bail!("expected the horizontal angles to rise");
    }
    let mirrors: &[fn(f32) -> f32] = match *planes {
        [_] => return Ok(vec![(0.0, 0), (360.0, 0)]),
        [0.0, .., 90.0] => &[|it| 180.0 - it, |it| 180.0 + it, |it| 360.0 - it],
        [0.0, .., 180.0] => &[|it| 360.0 - it],
        [90.0, .., 270.0] | [-90.0, .., 90.0] => &[|it| 180.0 - it],
        [first, .., last] if last - first > 180.0 => &[],
        _ => bail!("expected the horizontal angles to span 90, 180 or 360 degrees, or to be one"),
    };
    let all = planes.iter().enumerate().flat_map(|(index, &angle)| {
        let angles = [angle]
            .into_iter()
            .chain(mirrors.iter().map(move |it| it(angle)));
        angles.map(move |it| (it.rem_euclid(360.0) % 360.0, index))
    });
    let mut all: Vec<_> = all.collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.dedup_by(|a, b| a.0 - b.0 < 1e-3);
    // Without a plane at 0, the nearest stands there.
    if all[0].0 > 0.0 {
        all.insert(0, (0.0, all[0].1));
    }
    all.push((360.0, all[0].1));
    Ok(all)
}

/// A file that reads as the same profile.
pub fn encode(profile: &Profile) -> String {
    let lines = |numbers: &[f32]| {
        let line = |some: &[f32]| some.iter().map(|it| format!("{it} ")).collect::<String>() + "\n";
        numbers.chunks(8).map(line).collect::<String>()
    };
    let Profile {
        polar,
        planes,
        candelas,
        ..
    } = profile;
    let header = format!("1 -1 1 {} {} 1 2 0 0 0\n1 1 0\n", polar.len(), planes.len());
    [
        "IESNA:LM-63-2002\nTILT=NONE\n",
        &header,
        &lines(polar),
        &lines(planes),
        &lines(candelas),
    ]
    .concat()
}
