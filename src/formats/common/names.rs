//! Names in formats that state no encoding. They are compared as bytes, so those that are not UTF-8 stay distinct.
//!
//! Such a name is held with each byte above ASCII as a private character, as `x-user-defined` decodes it.

use std::borrow::Cow;
use std::ops::RangeInclusive;

const BYTES: RangeInclusive<char> = '\u{f780}'..='\u{f7ff}';

/// A whole file, byte for byte, or as a byte-order mark says. Names in it must go through [`name`].
pub fn raw_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::X_USER_DEFINED.decode(bytes).0
}

/// A name in a raw text. Equal bytes give equal names, and UTF-8 gives its own letters.
pub fn name(raw: &str) -> String {
    from_bytes(&to_bytes(raw))
}

pub fn from_bytes(bytes: &[u8]) -> String {
    let raw = |_| {
        encoding_rs::X_USER_DEFINED
            .decode_without_bom_handling(bytes)
            .0
    };
    str::from_utf8(bytes).map_or_else(raw, Cow::from).into()
}

pub fn to_bytes(name: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(name.len());
    for c in name.chars() {
        match BYTES.contains(&c) {
            true => bytes.push(c as u8),
            false => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// False for a name that is not UTF-8.
pub fn is_unicode(name: &str) -> bool {
    !name.contains(|c| BYTES.contains(&c))
}

/// As the user sees it.
pub fn shown(name: &str) -> String {
    String::from_utf8_lossy(&to_bytes(name)).into()
}

/// Ends a message that something of this name was not found.
pub fn blame_encoding(name: &str) -> &'static str {
    match (is_unicode(name), name.is_ascii()) {
        (false, _) => {
            ". The name is not UTF-8, so its encoding may be the cause: save the file as UTF-8"
        }
        (true, false) => ". If it is there, its name may have another encoding than UTF-8",
        (true, true) => "",
    }
}
