use anyhow::{Context, Result};
use classpulse_engine::Bundle;
use classpulse_engine::bundle::{AlignedBytes, Element, Encoding, Envelope, Header, TableEntry};

/// A bundle's header and tables, before they are laid out as a file.
pub(crate) struct Writer<'a> {
    pub header: Header<'a>,
    tables: Vec<Table<'a>>,
}

struct Table<'a> {
    layer: &'a str,
    part: &'a str,
    encoding: Encoding,
    bytes: Vec<u8>,
}

impl<'a> Writer<'a> {
    /// Starts with no tables; the header's directory is filled in by `finish`.
    pub fn new(header: Header<'a>) -> Self {
        Self { header, tables: Vec::new() }
    }

    /// Starts from all that `bundle` holds.
    pub fn copy_of(bundle: &Bundle<'a>) -> Result<Self> {
        let (header, bytes) = bundle.contents();
        let tables =
            header.tables.iter().map(|&TableEntry { layer, part, encoding, offset, length }| {
                let bytes =
                    bytes.get(offset as usize..).and_then(|rest| rest.get(..length as usize));
                let bytes =
                    bytes.with_context(|| format!("its table `{layer}` is damaged"))?.to_vec();
                Ok(Table { layer, part, encoding, bytes })
            });
        Ok(Self { tables: tables.collect::<Result<_>>()?, header })
    }

    /// The bytes of a table; none if there is no such table.
    pub fn get(&self, layer: &str, part: &str) -> &[u8] {
        self.tables
            .iter()
            .find(|table| (table.layer, table.part) == (layer, part))
            .map_or(&[], |table| &table.bytes)
    }

    /// Adds a table, or replaces the one of that name.
    pub fn set<T: Element>(&mut self, layer: &'a str, part: &'a str, values: &[T]) {
        self.tables.retain(|table| (table.layer, table.part) != (layer, part));
        let bytes = bytemuck::cast_slice(values).to_vec();
        self.tables.push(Table { layer, part, encoding: T::ENCODING, bytes });
    }

    pub fn finish(&mut self) -> Result<AlignedBytes> {
        const TOO_LARGE: &str = "the model is too large for a bundle; train a smaller one";
        let mut contents = Vec::new();
        self.header.tables.clear();
        for &Table { layer, part, encoding, ref bytes } in &self.tables {
            pad(&mut contents);
            let (offset, length) = (contents.len() as u32, bytes.len() as u32);
            self.header
                .tables
                .push(TableEntry { layer, part, encoding, offset, length })
                .ok()
                .context(TOO_LARGE)?;
            contents.extend(bytes);
        }
        let mut file = postcard::to_extend(&self.header, vec![0; Envelope::SIZE])?;
        let header_length = (file.len() - Envelope::SIZE) as u32;
        pad(&mut file);
        file.extend(contents);

        let mut envelope = Envelope {
            length: file.len().try_into().context(TOO_LARGE)?,
            checksum: 0,
            header_length,
        };
        file[..Envelope::SIZE].copy_from_slice(&envelope.to_bytes());
        envelope.checksum = Envelope::checksum_of(&file);
        file[..Envelope::SIZE].copy_from_slice(&envelope.to_bytes());
        Ok(AlignedBytes::from(&file[..]))
    }
}

fn pad(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(Envelope::ALIGNMENT), 0);
}
