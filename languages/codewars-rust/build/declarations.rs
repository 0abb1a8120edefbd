//! Removes the `use`, `mod` and `extern crate` declarations that one of a kata's files repeats
//! from another, since Rust refuses a name that is declared twice in a scope.

use crate::source::Source;
use std::collections::HashSet;
use syn::{Item, ItemExternCrate, UseTree};

#[derive(Default)]
pub struct Declarations {
    seen: HashSet<String>,
}

impl Declarations {
    pub fn has_module(&self, name: &str) -> bool {
        self.seen.contains(&format!("mod {name}"))
    }

    /// Takes in a file. Its `extern crate` declarations are cut out and returned, on one line, for
    /// the root file: an included one may not rename a crate.
    pub fn add(&mut self, source: &mut Source) -> String {
        let mut crates = String::new();
        let items = std::mem::take(&mut source.items);
        for item in &items {
            match item {
                Item::Use(import) => self.add_imports(source, "", &import.tree),
                Item::Mod(module) if module.content.is_none() => {
                    if !self.seen.insert(format!("mod {}", module.ident)) {
                        source.replace(item, "");
                    }
                }
                Item::ExternCrate(declaration) => {
                    crates += &self.add_crate(declaration);
                    source.replace(item, "");
                }
                _ => {}
            }
        }
        source.items = items;
        crates
    }

    fn add_imports(&mut self, source: &mut Source, prefix: &str, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(path) if path.ident == "crate" || path.ident == "self" => {
                return self.add_imports(source, prefix, &path.tree)
            }
            UseTree::Path(path) => return self.add_imports(source, &format!("{prefix}{}::", path.ident), &path.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|each| self.add_imports(source, prefix, each)),
            UseTree::Glob(_) => return,
            UseTree::Name(leaf) => (&leaf.ident, String::new()),
            UseTree::Rename(leaf) => (&leaf.ident, format!(" as {}", leaf.rename)),
        };
        let path = format!("{prefix}{name}");
        if !self.seen.insert(format!("use {}{alias}", path.trim_end_matches("::self"))) {
            source.replace(tree, "{}");
        }
    }

    /// A repeated declaration loses its name, and stays for the sake of its `#[macro_use]`.
    fn add_crate(&mut self, declaration: &ItemExternCrate) -> String {
        let name = &declaration.ident;
        let alias = declaration.rename.as_ref().map_or(String::new(), |(_, alias)| format!(" as {alias}"));
        let alias = if self.seen.insert(format!("use {name}{alias}")) { &alias } else { " as _" };
        let has_macros = declaration.attrs.iter().any(|each| each.path().is_ident("macro_use"));
        let attribute = if has_macros { "#[allow(unused_imports)] #[macro_use] " } else { "" };
        format!("{attribute}extern crate {name}{alias}; ")
    }
}
