use std::str::FromStr;

/// How to read a file. The default finds everything from the content.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub format: Option<Format>,
    /// A WHATWG label such as `gb18030` or `utf-16le`.
    pub encoding: Option<String>,
    /// Columns are given by name, or by number from 1.
    pub text_column: Option<String>,
    pub time_column: Option<String>,
    pub author_column: Option<String>,
    pub label_column: Option<String>,
    /// The worksheet to read, instead of the first that has messages.
    pub sheet: Option<String>,
    /// Also read private and deleted messages.
    pub include_private: bool,
    /// Fill [`crate::MessageOf::columns`].
    pub keep_columns: bool,
    /// Look for no label column, so that two candidates are no error.
    pub ignore_labels: bool,
}

impl ReadOptions {
    pub(crate) fn names_a_column(&self) -> bool {
        [&self.text_column, &self.time_column, &self.author_column, &self.label_column]
            .iter()
            .any(|name| name.is_some())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// A message on each line.
    Lines,
    /// Any delimiter; Moodle's forum export too.
    Csv,
    Json,
    /// Open edX's `.mongo` files too.
    JsonLines,
    /// xlsx or xls.
    Excel,
    BilibiliXml,
    BilibiliProtobuf,
    Zoom,
    /// Live chat as yt-dlp saves it.
    YouTube,
}

const FORMATS: [(&str, Format); 10] = [
    ("lines", Format::Lines),
    ("csv", Format::Csv),
    ("tsv", Format::Csv),
    ("json", Format::Json),
    ("jsonl", Format::JsonLines),
    ("excel", Format::Excel),
    ("bilibili-xml", Format::BilibiliXml),
    ("bilibili-protobuf", Format::BilibiliProtobuf),
    ("zoom", Format::Zoom),
    ("youtube", Format::YouTube),
];

impl Format {
    /// The names that [`FromStr`] takes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|(name, _)| *name)
    }

    /// What the `row` of a message counts.
    pub(crate) fn unit(self) -> &'static str {
        match self {
            Self::Lines | Self::JsonLines | Self::Zoom | Self::YouTube => "line",
            Self::Csv | Self::Excel => "row",
            Self::Json | Self::BilibiliXml | Self::BilibiliProtobuf => "record",
        }
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = FORMATS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, format)| *format).ok_or_else(|| {
            format!("unknown format '{name}'; use {}", Self::names().collect::<Vec<_>>().join(", "))
        })
    }
}
