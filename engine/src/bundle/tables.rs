use super::{BundleError, Element, LANES, MAX_UNITS, TableEntry};

/// Finds a bundle's tables by name, and checks their place, type and size.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'a, 'h> {
    pub directory: &'h [TableEntry<'a>],
    pub bytes: &'a [u8],
}

impl<'a> Tables<'a, '_> {
    pub fn get<T: Element>(&self, layer: &'static str, part: &str) -> Result<&'a [T], BundleError> {
        self.directory
            .iter()
            .find(|entry| (entry.layer, entry.part, entry.encoding) == (layer, part, T::ENCODING))
            .and_then(|entry| self.bytes.get(entry.offset as usize..)?.get(..entry.length as usize))
            .and_then(|bytes| bytemuck::try_cast_slice(bytes).ok())
            .ok_or(BundleError::BadTable(layer))
    }

    /// A table of exactly `rows` × `columns` elements.
    pub fn sized<T: Element>(
        &self,
        layer: &'static str,
        part: &str,
        [rows, columns]: [usize; 2],
    ) -> Result<&'a [T], BundleError> {
        let table = self.get(layer, part)?;
        let fits = rows.checked_mul(columns) == Some(table.len());
        fits.then_some(table).ok_or(BundleError::BadTable(layer))
    }
}

/// Checks a layer's size from the header.
pub(crate) fn units(count: u16) -> Result<usize, BundleError> {
    let count = usize::from(count);
    let usable = (1..=MAX_UNITS).contains(&count) && count.is_multiple_of(LANES);
    usable.then_some(count).ok_or(BundleError::BadHeader)
}
