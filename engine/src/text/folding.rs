use super::CharTable;
use crate::BundleError;

/// Maps each character to its plain form: half width, lower case, unaccented and simplified.
#[derive(Clone, Copy, Debug)]
pub struct Folding<'a>(CharTable<'a>);

impl<'a> Folding<'a> {
    /// Views a table that the host compiled.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, BundleError> {
        let table = bytemuck::try_cast_slice(bytes).ok().and_then(CharTable::new);
        table.map(Self).ok_or(BundleError::BadTable("folding"))
    }

    /// The plain form of `character`.
    #[inline(always)]
    pub fn fold(&self, character: char) -> char {
        match self.0.get(character) {
            0 => character,
            plain => char::from_u32(plain.into()).unwrap_or(character),
        }
    }
}
