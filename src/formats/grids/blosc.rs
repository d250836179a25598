//! The compressed chunks of VDB files: zlib's, and Blosc 1's container around LZ4 or zlib.

use super::cursor::Cursor;
use crate::scene::error::{Result, bail, fault};
use std::io::Read;

const SHUFFLED: u8 = 1;
const COPIED: u8 = 2;
const BITS_SHUFFLED: u8 = 4;
const UNSPLIT: u8 = 16;

/// It must give exactly `size` bytes.
pub fn inflate(bytes: &[u8], size: usize) -> Result<Vec<u8>> {
    let (mut stream, mut out) = (
        flate2::read::ZlibDecoder::new(bytes).take(size as u64 + 1),
        Vec::new(),
    );
    match stream.read_to_end(&mut out) {
        Ok(got) if got == size => Ok(out),
        Ok(_) => bail!("a compressed block is not of the size that it should be"),
        Err(cause) => bail!("a compressed block is damaged: {cause}"),
    }
}

/// It may give up to `most` bytes.
pub fn decompress(bytes: &[u8], most: usize) -> Result<Vec<u8>> {
    let mut header = Cursor::new(bytes, 0);
    let [_, _, flags, width]: [u8; 4] = header.next()?;
    let [size, block_size, _] = header.next::<[u32; 3]>()?.map(|it| it as usize);
    // LZ4 and zlib give at most about a thousand times what they are given.
    if size > most.min(1100 * bytes.len()) || width == 0 || block_size == 0 && size > 0 {
        bail!("a compressed block's header is damaged");
    } else if flags & COPIED != 0 {
        return Ok(header.take(size)?.to_vec());
    } else if flags & BITS_SHUFFLED != 0 || ![1, 3].contains(&(flags >> 5)) {
        bail!(
            "its Blosc compression is neither LZ4 nor zlib; save it again with OpenVDB's own, or with none"
        );
    }
    let (width, mut out) = (usize::from(width), Vec::with_capacity(size));
    while out.len() < size {
        let length = block_size.min(size - out.len());
        let mut streams = Cursor::new(bytes, header.next::<u32>()? as usize);
        let is_split =
            flags & UNSPLIT == 0 && width <= 16 && length == block_size && length / width >= 128;
        let parts = if is_split { width } else { 1 };
        let mut block = Vec::with_capacity(length);
        for _ in 0..parts {
            let (packed, wanted) = (streams.counted()?, length / parts);
            block.extend(match flags >> 5 {
                _ if packed.len() == wanted => packed.to_vec(),
                1 => lz4_flex::decompress(packed, wanted)
                    .map_err(|e| fault!("a compressed block is damaged: {e}"))?,
                _ => inflate(packed, wanted)?,
            });
        }
        if block.len() != length {
            bail!("a compressed block is not of the size that it should be");
        }
        // The first bytes of all values come first.
        let values = if flags & SHUFFLED != 0 {
            length / width
        } else {
            0
        };
        out.extend((0..values * width).map(|i| block[i % width * values + i / width]));
        out.extend(&block[values * width..]);
    }
    Ok(out)
}
