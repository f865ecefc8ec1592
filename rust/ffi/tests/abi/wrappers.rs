//! Unity and Unreal save a wrapper's data by each field's name and type, and silently drop one that has changed.

use super::{Facts, changes, hold_to, root, sources};

/// `float weight = 1;` and `float x, y;` as facts about `owner`.
fn fields(owner: &str, declaration: &str) -> Vec<(String, String)> {
    let Some((kind, names)) = declaration.split(['=', ';']).next().unwrap().trim().split_once(' ') else {
        return Vec::new();
    };
    let names = names.split(',').map(str::trim);
    if !names.clone().all(|name| name.chars().all(char::is_alphanumeric)) || declaration.contains("=>") {
        return Vec::new();
    }
    names.map(|name| (format!("{owner}.{name}"), kind.into())).collect()
}

fn unity(source: &str, facts: &mut Facts) {
    // The saved types that are open, each with the indentation of its members.
    let mut owners: Vec<(usize, &str)> = Vec::new();
    let mut previous = "";
    for line in source.lines().filter(|line| !matches!(line.trim(), "" | "{")) {
        let (code, depth) = (line.trim(), line.len() - line.trim_start().len());
        owners.retain(|&(members, _)| members <= depth);
        let is_saved = previous == "[Serializable]"
            || [": MonoBehaviour", ": ScriptableObject", ": ScriptedImporter"].iter().any(|base| code.contains(base));
        let name = code.split(' ').skip_while(|word| !["class", "struct"].contains(word)).nth(1);
        if let Some(name) = name.filter(|_| is_saved) {
            owners.push((depth + 4, name));
        } else if let Some((_, owner)) = owners.last().filter(|(members, _)| *members == depth && code.ends_with(';')) {
            let (attributes, declaration) =
                if code.starts_with('[') { code.split_once("] ").unwrap() } else { ("", code) };
            let saved =
                declaration.strip_prefix("public ").or(attributes.contains("SerializeField").then_some(declaration));
            facts.extend(saved.into_iter().flat_map(|declaration| fields(&format!("unity {owner}"), declaration)));
        }
        previous = code;
    }
}

fn unreal(source: &str, facts: &mut Facts) {
    let (mut owner, mut is_property) = ("", false);
    for line in source.lines() {
        if line.starts_with("class ") || line.starts_with("struct ") {
            owner = line.split(' ').skip(1).find(|word| !word.ends_with("_API")).unwrap();
        }
        is_property |= line.trim().starts_with("UPROPERTY(");
        if is_property && line.ends_with(';') {
            facts.extend(fields(&format!("unreal {owner}"), line));
            is_property = false;
        }
    }
}

#[test]
fn the_fields_that_engines_save_have_only_grown() {
    let mut now = Facts::new();
    for folder in ["unity/Runtime", "unity/Editor"] {
        sources(&root().join(folder), "cs").iter().for_each(|source| unity(source, &mut now));
    }
    sources(&root().join("unreal/Sinew/Source"), "h").iter().for_each(|source| unreal(source, &mut now));
    assert_eq!([&now["unity SinewData.blob"], &now["unreal USinewCollisionData.Blob"]], ["byte[]", "TArray<uint8>"]);
    hold_to("engine-fields.txt", &now, |old, new| changes(old, new, |_, _, _| false));
}
