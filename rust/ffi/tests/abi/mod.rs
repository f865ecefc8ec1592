//! What programs and projects that were made with an earlier release rely on, against the lists in `tests/stored`.
//!
//! Additions pass. `SINEW_UPDATE_ABI=1` adds them to the lists, once the rest has passed.

mod header;
mod wrappers;

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

/// What is so of each name.
type Facts = BTreeMap<String, String>;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn parse(text: &str) -> Facts {
    let facts = text.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_once(" = ").unwrap());
    facts.map(|(name, value)| (name.into(), value.into())).collect()
}

/// The text of each file of a kind, in a folder and those below it.
fn sources(folder: &Path, extension: &str) -> Vec<String> {
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => sources(&path, extension),
        Some(own) if own == extension => vec![fs::read_to_string(path).unwrap()],
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

/// The facts that have gone, or that have changed as `allowed` does not allow.
fn changes(old: &Facts, new: &Facts, allowed: impl Fn(&str, &str, &str) -> bool) -> Vec<String> {
    let change = |(name, was): (&String, &String)| match new.get(name) {
        None => Some(format!("{name} has gone")),
        Some(is) => (is != was && !allowed(name, was, is)).then(|| format!("{name} was {was}, and is {is}")),
    };
    old.iter().filter_map(change).collect()
}

fn hold_to(list: &str, now: &Facts, breaks: impl Fn(&Facts, &Facts) -> Vec<String>) {
    let path = root().join("tests/stored").join(list);
    let breaks = breaks(&parse(&fs::read_to_string(&path).unwrap()), now);
    assert!(breaks.is_empty(), "these changes break what tests/stored/{list} promises:\n{}", breaks.join("\n"));
    if env::var_os("SINEW_UPDATE_ABI").is_some() {
        let lines: String = now.iter().map(|(name, value)| format!("{name} = {value}\n")).collect();
        let heading = "# To add what is new: SINEW_UPDATE_ABI=1 cargo test --release --workspace --test c_program abi";
        fs::write(path, format!("{heading}\n{lines}")).unwrap();
    }
}
