use classpulse_engine::text::CharTable;

/// Lays out a [`CharTable`]. Characters past its range are left out.
pub(crate) fn compile(entries: impl IntoIterator<Item = (char, u16)>) -> Vec<u16> {
    let mut table = vec![0; CharTable::INDEX_LENGTH + CharTable::PAGE_LENGTH];
    for (character, value) in entries {
        let code = character as usize;
        let (slot, place) = (code / CharTable::PAGE_LENGTH, code % CharTable::PAGE_LENGTH);
        if slot >= CharTable::INDEX_LENGTH {
            continue;
        }
        if table[slot] == 0 {
            table[slot] = ((table.len() - CharTable::INDEX_LENGTH) / CharTable::PAGE_LENGTH) as u16;
            table.resize(table.len() + CharTable::PAGE_LENGTH, 0);
        }
        let page = CharTable::INDEX_LENGTH + usize::from(table[slot]) * CharTable::PAGE_LENGTH;
        table[page + place] = value;
    }
    table
}
