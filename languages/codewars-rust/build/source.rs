//! A source file, and edits to it that move no line.

use std::ops::Range;
use std::path::Path;
use syn::spanned::Spanned;
use syn::{Attribute, Item};

pub struct Source {
    /// Its name in the working folder, where `save` puts it.
    pub name: String,
    pub text: String,
    pub items: Vec<Item>,
    attributes: Vec<Attribute>,
    edits: Vec<(Range<usize>, String)>,
}

impl Source {
    /// The error is the path of a file that is not Rust.
    pub fn read(path: &str) -> Result<Source, String> {
        let text = std::fs::read_to_string(path).map_err(|_| path)?;
        let text = text.trim_start_matches('\u{feff}');
        // The parser's offsets would leave out a first line that names an interpreter.
        let comment = if text.starts_with("#!/") { "//" } else { "" };
        Source::parse(path, format!("{comment}{text}"))
    }

    pub fn parse(path: &str, text: String) -> Result<Source, String> {
        let file = syn::parse_file(&text).map_err(|_| path)?;
        let name = Path::new(path).file_name().ok_or(path)?.to_string_lossy().into();
        Ok(Source { name, text, items: file.items, attributes: file.attrs, edits: Vec::new() })
    }

    pub fn replace(&mut self, part: &impl Spanned, with: &str) {
        let range = part.span().byte_range();
        let line_ends = "\n".repeat(self.text[range.clone()].matches('\n').count());
        self.edits.push((range, format!("{with}{line_ends}")));
    }

    /// Puts items before the first one, and so after the attributes that must open a file.
    pub fn prepend(&mut self, items: String) {
        match self.items.first().map(|first| first.span().byte_range().start) {
            Some(start) => self.edits.push((start..start, items)),
            None => self.text += &format!("\n{items}"),
        }
    }

    pub fn remove_items(&mut self, unwanted: fn(&Item) -> bool) {
        for item in std::mem::take(&mut self.items) {
            if unwanted(&item) {
                self.replace(&item, "");
            } else {
                self.items.push(item);
            }
        }
    }

    /// An included file may have neither `#![...]` nor `//!`.
    pub fn remove_inner_attributes(&mut self) {
        for attribute in std::mem::take(&mut self.attributes) {
            self.replace(&attribute, "");
        }
    }

    pub fn save(&mut self) {
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        while let Some((range, with)) = self.edits.pop() {
            self.text.replace_range(range, &with);
        }
        std::fs::write(&self.name, &self.text).unwrap();
    }
}
