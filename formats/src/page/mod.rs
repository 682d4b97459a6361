//! The self-contained, printable HTML page that every report shares.
//!
//! Methods that take `&str` escape it. Markup enters only as [`Html`], which tables and charts make.
//!
//! ```
//! use classpulse_formats::page::{Page, Table};
//!
//! let mut table = Table::new(["Message", "Senders"]).numeric(&[1]);
//! table.row(["a < b", "3"]);
//! let mut page = Page::new("Week 1", "en");
//! page.heading("Questions").add(table.render());
//! assert!(page.finish().contains("a &lt; b"));
//! ```

mod html;
mod table;

pub use html::{Html, escape};
pub use table::Table;

/// A report under construction.
pub struct Page {
    title: String,
    language: String,
    body: String,
}

impl Page {
    /// Starts a page whose window title and first heading are `title`. `language` is a tag such as `en`.
    pub fn new(title: &str, language: &str) -> Self {
        let mut page = Self { title: title.into(), language: language.into(), body: String::new() };
        page.element("h1", "", title);
        page
    }

    /// Starts a part that begins on a new sheet when printed.
    pub fn chapter(&mut self, text: &str) -> &mut Self {
        self.element("h1", " class=\"chapter\"", text)
    }

    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.element("h2", "", text)
    }

    pub fn subheading(&mut self, text: &str) -> &mut Self {
        self.element("h3", "", text)
    }

    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.element("p", "", text)
    }

    /// A paragraph in small grey type, for methods and caveats.
    pub fn note(&mut self, text: &str) -> &mut Self {
        self.element("p", " class=\"note\"", text)
    }

    /// A row of headline figures, each a caption and its value.
    pub fn figures(&mut self, figures: &[(&str, String)]) -> &mut Self {
        self.body.push_str("<dl class=\"figures\">");
        for (caption, value) in figures {
            self.body.push_str("<div>");
            self.element("dt", "", caption).element("dd", "", value);
            self.body.push_str("</div>");
        }
        self.body.push_str("</dl>\n");
        self
    }

    /// Adds a table or a chart.
    pub fn add(&mut self, content: Html) -> &mut Self {
        self.body.push_str(content.as_str());
        self.body.push('\n');
        self
    }

    /// Adds content that the reader can fold away. It is printed only while open.
    pub fn details(&mut self, summary: &str, open: bool, content: Html) -> &mut Self {
        self.body.push_str(if open { "<details open>" } else { "<details>" });
        self.element("summary", "", summary).add(content);
        self.body.push_str("</details>\n");
        self
    }

    /// The whole document. Its own policy forbids scripts and anything fetched.
    pub fn finish(self) -> String {
        format!(
            "<!doctype html>\n<html lang=\"{}\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <title>{}</title>\n<style>\n{}{}</style>\n</head>\n<body>\n<main>\n{}</main>\n</body>\n</html>\n",
            escape(&self.language),
            escape(&self.title),
            include_str!("page.css"),
            crate::charts::STYLE,
            self.body,
        )
    }

    fn element(&mut self, tag: &str, attributes: &str, text: &str) -> &mut Self {
        self.body += &format!("<{tag}{attributes}>{}</{tag}>\n", escape(text));
        self
    }
}

/// The content security policy of a finished page.
pub const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
