//! `join include|paste SUITE SOURCE...`: makes a kata's files, in the working folder, into one
//! crate, and prints its root's name. If a file does not parse, it prints that name and fails.
//!
//! The files share one scope, with the solution as the root. When it includes the others, no line
//! moves, and rustc's messages name the right place. Pasting them in is what Codewars does.

mod declarations;
mod source;

use declarations::Declarations;
use source::Source;
use std::path::Path;
use syn::{Attribute, Item, Meta};

fn has_stem(path: &str, stems: &[&str]) -> bool {
    let stem = Path::new(path).file_stem().unwrap_or_default();
    stems.iter().any(|name| stem.eq_ignore_ascii_case(name))
}

fn is_for_tests(attribute: &Attribute) -> bool {
    match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => list.tokens.to_string() == "test",
        meta => meta.path().segments.last().is_some_and(|last| last.ident == "test"),
    }
}

fn is_test(item: &Item) -> bool {
    match item {
        Item::Fn(function) => function.attrs.iter().any(|each| !each.path().is_ident("cfg") && is_for_tests(each)),
        Item::Mod(module) => {
            let mut items = module.content.iter().flat_map(|(_, items)| items);
            module.attrs.iter().any(is_for_tests) || (module.ident == "tests" && items.any(is_test))
        }
        _ => false,
    }
}

fn is_main(item: &Item) -> bool {
    matches!(item, Item::Fn(function) if function.sig.ident == "main")
}

/// Returns the text that brings a file into the root.
fn include(mut source: Source, declared: &mut Declarations, paste: bool) -> String {
    source.remove_inner_attributes();
    let crates = declared.add(&mut source);
    source.save();
    crates + &if paste { source.text + "\n" } else { format!("include!({:?}); ", source.name) }
}

/// Returns what the root needs to reach preloaded code, beyond what the kata has declared.
fn preload(path: Option<&String>, is_module: bool, declared: &mut Declarations, paste: bool) -> Result<String, String> {
    let is_declared = declared.has_module("preloaded");
    match path {
        None if is_declared && !Path::new("preloaded.rs").exists() => std::fs::write("preloaded.rs", "").unwrap(),
        None => {}
        // Old katas have it in the solution's scope, and so mark nothing in it as public.
        Some(path) if !is_module && !is_declared => return Ok(include(Source::read(path)?, declared, paste)),
        Some(path) => {
            std::fs::rename(path, "preloaded.rs").unwrap();
            if !is_declared {
                return Ok("#[macro_use] mod preloaded; #[allow(unused_imports)] use preloaded::*; ".into());
            }
        }
    }
    Ok(String::new())
}

fn join(suite: &str, others: &[String], paste: bool) -> Result<String, String> {
    let (preloaded, solutions): (Vec<_>, Vec<_>) =
        others.iter().partition(|path| has_stem(path, &["preloaded", "setup"]));
    let mut root = match solutions.iter().find(|path| has_stem(path, &["solution"])).or(solutions.first()) {
        Some(path) => Source::read(path)?,
        None => Source::parse("solution.rs", String::new())?,
    };
    let suite = Source::read(suite)?;
    // The kata's tests alone decide, and a solution's own would clash with them.
    root.remove_items(is_test);
    if suite.items.iter().any(is_main) {
        root.remove_items(is_main);
    }
    let is_module = [&root, &suite].iter().any(|source| source.text.contains("preloaded::"));
    let mut declared = Declarations::default();
    let crates = declared.add(&mut root);
    let tests = include(suite, &mut declared, paste);
    root.prepend(preload(preloaded.first().copied(), is_module, &mut declared, paste)?);
    root.text += &format!("\n{crates}{tests}\n");
    root.save();
    Ok(root.name)
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = join(&arguments[1], &arguments[2..], arguments[0] == "paste");
    let (Ok(name) | Err(name)) = &outcome;
    println!("./{name}");
    std::process::exit(outcome.is_err().into());
}
