//! Tables of text.

use super::{Html, escape};

/// A table with one header row.
pub struct Table {
    header: Vec<Html>,
    rows: Vec<Vec<Html>>,
    numeric: Vec<usize>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { header: cells(header), rows: Vec::new(), numeric: Vec::new() }
    }

    /// Aligns these columns, counted from 0, to the right and keeps them narrow.
    pub fn numeric(mut self, columns: &[usize]) -> Self {
        self.numeric = columns.to_vec();
        self
    }

    pub fn row(&mut self, row: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.rows.push(cells(row));
        self
    }

    pub fn render(&self) -> Html {
        let header = self.render_row("th", &self.header);
        let body: String = self.rows.iter().map(|row| self.render_row("td", row)).collect();
        Html(format!(
            "<div class=\"table\"><table><thead>{header}</thead><tbody>{body}</tbody></table></div>"
        ))
    }

    fn render_row(&self, tag: &str, row: &[Html]) -> String {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let class = if self.numeric.contains(&column) { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{cell}</{tag}>")
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    }
}

fn cells(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Html> {
    texts.into_iter().map(|text| escape(text.as_ref())).collect()
}
