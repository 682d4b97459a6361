use super::BundleError;

/// The newest format that this engine reads, and the one that the host writes.
pub const FORMAT_VERSION: u32 = 1;

/// The twenty bytes that open a bundle.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    /// The size of the whole bundle.
    pub length: u32,
    /// The CRC-32 of everything from [`Envelope::CHECKED_FROM`] on.
    pub checksum: u32,
    /// The size of the postcard header, which follows the envelope.
    pub header_length: u32,
}

impl Envelope {
    /// The envelope's own size.
    pub const SIZE: usize = 20;
    /// The first byte that the checksum covers.
    pub const CHECKED_FROM: usize = 16;
    /// Tables start at multiples of this, a cache line.
    pub const ALIGNMENT: usize = 64;
    const MAGIC: [u8; 4] = *b"CPM\x1a";

    /// Reads the envelope at the start of `bytes`; the rest of the bundle need not be there.
    pub fn parse(bytes: &[u8]) -> Result<Self, BundleError> {
        if !bytes.starts_with(&Self::MAGIC) {
            return Err(BundleError::NotABundle);
        }
        let Some(&[_, version, length, checksum, header_length]) =
            bytes.as_chunks().0.first_chunk()
        else {
            return Err(BundleError::CutOff { found: bytes.len(), expected: Self::SIZE });
        };
        let [version, length, checksum, header_length] =
            [version, length, checksum, header_length].map(u32::from_le_bytes);
        match version {
            0 => Err(BundleError::BadHeader),
            1..=FORMAT_VERSION => Ok(Self { length, checksum, header_length }),
            _ => Err(BundleError::NewerVersion(version)),
        }
    }

    /// The envelope as it is stored.
    pub fn to_bytes(self) -> [u8; Self::SIZE] {
        let magic = u32::from_le_bytes(Self::MAGIC);
        let words = [magic, FORMAT_VERSION, self.length, self.checksum, self.header_length];
        bytemuck::cast(words.map(u32::to_le_bytes))
    }

    /// The checksum that the bundle in `bytes` should carry.
    pub fn checksum_of(bytes: &[u8]) -> u32 {
        crc32fast::hash(bytes.get(Self::CHECKED_FROM..).unwrap_or_default())
    }

    /// Splits a whole bundle into its header and its tables.
    pub(super) fn split(self, bytes: &[u8]) -> Result<(&[u8], &[u8]), BundleError> {
        let expected = self.length as usize;
        let bytes =
            bytes.get(..expected).ok_or(BundleError::CutOff { found: bytes.len(), expected })?;
        let parts = || {
            let header = bytes.get(Self::SIZE..)?.get(..self.header_length as usize)?;
            let tables =
                bytes.get((Self::SIZE + header.len()).next_multiple_of(Self::ALIGNMENT)..)?;
            Some((header, tables))
        };
        parts().ok_or(BundleError::BadHeader)
    }
}
