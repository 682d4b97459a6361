use crate::ScratchLine;
use core::ops::{Deref, DerefMut};
use std::{vec, vec::Vec};

/// Bytes on the heap that start on a cache line, as a bundle's should.
#[derive(Clone, Debug)]
pub struct AlignedBytes {
    lines: Vec<ScratchLine>,
    length: usize,
}

impl AlignedBytes {
    /// A buffer of `length` zeros, to read a file into.
    pub fn zeroed(length: usize) -> Self {
        Self { lines: vec![ScratchLine::ZERO; length.div_ceil(size_of::<ScratchLine>())], length }
    }
}

impl From<&[u8]> for AlignedBytes {
    fn from(bytes: &[u8]) -> Self {
        let mut aligned = Self::zeroed(bytes.len());
        aligned.copy_from_slice(bytes);
        aligned
    }
}

impl Deref for AlignedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..self.length]
    }
}

impl DerefMut for AlignedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.length]
    }
}
