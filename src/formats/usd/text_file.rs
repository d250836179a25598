//! Checks a text layer before openusd reads it.
//!
//! openusd parses by recursion, and looks for ever for the parent of a path that closes a brace which it never opened.

use crate::formats::common::limits;
use crate::scene::error::{Result, bail, fault};

pub fn has_stray_brace(name: &[u8]) -> bool {
    name.iter().find(|it| b"{}".contains(it)) == Some(&b'}')
}

pub fn check(text: &str) -> Result<()> {
    if !text.starts_with("#usda") {
        bail!("it is not USD: it starts with neither \"#usda\" nor \"PXR-USDC\"");
    }
    let (mut rest, mut depth, mut is_name_next) = (text.as_bytes(), 0usize, false);
    let mut previous: &[u8] = b"";
    while let Some(&byte) = rest.first() {
        let (start, is_string) = (text.len() - rest.len(), b"\"'".contains(&byte));
        let (skip, end): (usize, &[u8]) = match byte {
            b'"' | b'\'' | b'@' if rest.starts_with(&[byte; 3]) => (3, &rest[..3]),
            b'"' | b'\'' | b'@' => (1, &rest[..1]),
            b'<' => (1, b">"),
            b'#' => (1, b"\n"),
            _ => (
                rest.iter()
                    .take_while(|it| it.is_ascii_alphanumeric())
                    .count()
                    .max(1),
                b"",
            ),
        };
        rest = &rest[skip..];
        while !rest.is_empty() && !rest.starts_with(end) {
            let is_escape = is_string && rest[0] == b'\\';
            rest = rest.get(1 + usize::from(is_escape)..).unwrap_or_default();
        }
        rest = rest.get(end.len()..).unwrap_or_default();
        let token = &text.as_bytes()[start..text.len() - rest.len()];
        let line = || {
            text.as_bytes()[..start]
                .iter()
                .filter(|&&it| it == b'\n')
                .count()
                + 1
        };
        if byte == b'<' && token.contains(&b'\n') {
            return Err(fault!("a path has no closing >").at(line(), None));
        } else if (byte == b'<' || is_string && is_name_next) && has_stray_brace(token) {
            return Err(fault!("a prim's name cannot hold a brace").at(line(), None));
        }
        match token {
            b"def" | b"over" | b"class" => is_name_next = true,
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth = depth.saturating_sub(1),
            b"=" => is_name_next = previous == b"defaultPrim",
            _ => is_name_next &= !is_string,
        }
        if !byte.is_ascii_whitespace() {
            previous = token;
        }
        limits::NESTING
            .check(depth)
            .map_err(|e| e.at(line(), None))?;
    }
    Ok(())
}
