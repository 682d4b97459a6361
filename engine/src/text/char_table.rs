/// A sparse map from characters to 16-bit values, where 0 means absent.
///
/// It is an index of page numbers followed by the pages; page 0 is empty.
#[derive(Clone, Copy, Debug)]
pub struct CharTable<'a> {
    index: &'a [u16; CharTable::INDEX_LENGTH],
    pages: &'a [u16],
}

impl<'a> CharTable<'a> {
    /// Characters on one page.
    pub const PAGE_LENGTH: usize = 64;
    /// Pages in Unicode's first two planes, which hold everyday Chinese and the emoji.
    pub const INDEX_LENGTH: usize = 0x2_0000 / Self::PAGE_LENGTH;

    /// Views a compiled table, or gives `None` if it is too short to hold the index.
    pub fn new(table: &'a [u16]) -> Option<Self> {
        let (index, pages) = table.split_first_chunk()?;
        Some(Self { index, pages })
    }

    /// The value of `character`, or 0.
    #[inline(always)]
    pub fn get(&self, character: char) -> u16 {
        let code = character as usize;
        let page = self.index.get(code / Self::PAGE_LENGTH).map_or(0, |&page| usize::from(page));
        self.pages.get(page * Self::PAGE_LENGTH + code % Self::PAGE_LENGTH).copied().unwrap_or(0)
    }
}
