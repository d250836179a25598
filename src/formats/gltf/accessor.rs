//! Accessors: typed, strided and perhaps sparse arrays in a glTF's buffers.

use super::container::File;
use super::schema::{Accessor, SparseData, get};
use crate::scene::error::{Result, bail, fault};
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn new(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            // Signed 32-bit integers are not in the specification, but exporters index with them.
            5124 | 5125 => Self::U32,
            5126 => Self::F32,
            _ => bail!("unknown component type {code}"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    #[inline]
    fn bits(self, b: &[u8]) -> u32 {
        match self {
            Self::I8 | Self::U8 => b[0].into(),
            Self::I16 | Self::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
            Self::U32 | Self::F32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]),
        }
    }

    #[inline]
    fn number(self, bytes: &[u8]) -> f32 {
        let bits = self.bits(bytes);
        match self {
            Self::I8 => f32::from(bits as i8),
            Self::I16 => f32::from(bits as i16),
            Self::F32 => f32::from_bits(bits),
            _ => bits as f32,
        }
    }

    /// What a stored number means in a normalized accessor.
    #[inline]
    pub fn normalize(self, number: f32) -> f32 {
        match self {
            Self::I8 => (number / 127.0).max(-1.0),
            Self::U8 => number / 255.0,
            Self::I16 => (number / 32767.0).max(-1.0),
            Self::U16 => number / 65535.0,
            Self::U32 | Self::F32 => number,
        }
    }
}

/// The numbers in each element, for a reader of `N`. A colour may lack its fourth.
pub fn width<const N: usize>(accessor: &Accessor) -> Result<usize> {
    match (accessor.r#type.as_str(), N) {
        ("SCALAR", 1) | ("VEC2", 2) | ("VEC3", 3) | ("VEC4", 4) | ("MAT4", 16) => Ok(N),
        ("VEC3", 4) => Ok(3),
        (other, _) => bail!("its type is {other:?}, where elements of {N} numbers are needed"),
    }
}

impl File<'_> {
    /// An accessor's elements: all, or `only` those with the given ascending indices. A number
    /// that an element lacks is 1.
    pub fn floats<T: From<[f32; N]> + Copy + Send, const N: usize>(
        &self,
        index: usize,
        only: Option<&[u32]>,
    ) -> Result<Vec<T>> {
        let accessor = get(&self.root.accessors, index, "accessor")?;
        let read = || {
            let (component, width) = (
                Component::new(accessor.component_type)?,
                width::<N>(accessor)?,
            );
            let number =
                |bytes: &[u8], i: usize| match component.number(&bytes[i * component.size()..]) {
                    number if accessor.normalized => component.normalize(number),
                    number => number,
                };
            self.elements(accessor, width * component.size(), only, |bytes| {
                T::from(std::array::from_fn(|i| {
                    if i < width { number(bytes, i) } else { 1.0 }
                }))
            })
        };
        read().map_err(|e| e.about(format!("accessor {index}")))
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>> {
        let accessor = get(&self.root.accessors, index, "accessor")?;
        let read = || {
            let component = Component::new(accessor.component_type)?;
            if component == Component::F32 {
                bail!("indices must be integers");
            }
            let size = width::<1>(accessor)? * component.size();
            self.elements(accessor, size, None, |bytes| component.bits(bytes))
        };
        read().map_err(|e| e.about(format!("accessor {index}")))
    }

    fn elements<T: Copy + Send>(
        &self,
        accessor: &Accessor,
        size: usize,
        only: Option<&[u32]>,
        decode: impl Fn(&[u8]) -> T + Sync,
    ) -> Result<Vec<T>> {
        const ZEROS: [u8; 64] = [0; 64];
        let count = accessor.count;
        let (bytes, stride) = match accessor.buffer_view {
            Some(view) => {
                let stride = get(&self.root.buffer_views, view, "buffer view")?
                    .byte_stride
                    .max(size);
                (
                    self.strided(view, accessor.byte_offset, count, stride, size)?,
                    stride,
                )
            }
            // No bytes vouch for this count, so hold it to what the file could be describing.
            None if count > 1 << 20 && count / 16 > self.size() => {
                bail!("it claims {count} elements, but has no data")
            }
            None => (&ZEROS[..], 0),
        };
        if only
            .and_then(<[u32]>::last)
            .is_some_and(|&last| last as usize >= count)
        {
            bail!("it has only {count} elements, fewer than the mesh has vertices");
        }
        let wanted = only.map_or(count, <[u32]>::len);
        self.context.spend(wanted, size_of::<T>())?;
        let element = |i: usize| decode(&bytes[only.map_or(i, |only| only[i] as usize) * stride..]);
        let mut values: Vec<T> = (0..wanted)
            .into_par_iter()
            .with_min_len(1 << 14)
            .map(element)
            .collect();
        if let Some(sparse) = &accessor.sparse {
            let component = Component::new(sparse.indices.component_type)?;
            let packed = |data: &SparseData, size| {
                let bytes =
                    self.strided(data.buffer_view, data.byte_offset, sparse.count, size, size);
                bytes.map(|bytes| bytes.chunks_exact(size))
            };
            for (index, value) in
                packed(&sparse.indices, component.size())?.zip(packed(&sparse.values, size)?)
            {
                let index = component.bits(index);
                if index as usize >= count {
                    bail!("a sparse value is for element {index}, but there are only {count}");
                }
                if let Ok(at) = only.map_or(Ok(index as usize), |only| only.binary_search(&index)) {
                    values[at] = decode(value);
                }
            }
        }
        Ok(values)
    }

    /// The bytes from the start of the first element to the end of the last.
    fn strided(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        stride: usize,
        size: usize,
    ) -> Result<&[u8]> {
        let bytes = self.view(view)?;
        let length = count
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let span = bytes.get(offset..).and_then(|rest| rest.get(..length));
        span.ok_or_else(|| {
            fault!(
                "its {count} elements overrun buffer view {view}, which has {} bytes",
                bytes.len()
            )
        })
    }
}
