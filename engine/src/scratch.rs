use bytemuck::Pod;

/// One cache line of working memory. The caller supplies a slice of these, with any contents.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct ScratchLine([u32; 16]);

impl ScratchLine {
    /// A line for initialising arrays.
    pub const ZERO: Self = Self([0; 16]);
}

/// Hands out typed buffers from the caller's memory, whose size the entry points have checked.
pub(crate) struct Scratch<'s>(pub &'s mut [ScratchLine]);

impl<'s> Scratch<'s> {
    /// The lines that `take` uses for `count` values.
    pub const fn lines<T>(count: usize) -> usize {
        (count * size_of::<T>()).div_ceil(size_of::<ScratchLine>())
    }

    #[inline(always)]
    pub fn take<T: Pod>(&mut self, count: usize) -> &'s mut [T] {
        let (taken, rest) = core::mem::take(&mut self.0).split_at_mut(Self::lines::<T>(count));
        self.0 = rest;
        &mut bytemuck::cast_slice_mut(taken)[..count]
    }

    /// Lends what is left; buffers taken from the loan come back when it ends.
    #[inline(always)]
    pub fn lend(&mut self) -> Scratch<'_> {
        Scratch(self.0)
    }
}
