//! A VRM's expressions, which bind morph targets: by mesh in version 0.x, and by node in 1.0.

use serde_json::{Value, json};
use sinew_morphs::{MixSet, Shape};

use crate::gltf::{
    Gltf,
    json::{self, entries, index, items, text},
    vrm,
};

/// The presets that version 0.x calls something else. It has no `surprised`.
const OLD_NAMES: [(&str, &str); 10] = [
    ("happy", "joy"),
    ("sad", "sorrow"),
    ("relaxed", "fun"),
    ("aa", "a"),
    ("ih", "i"),
    ("ou", "u"),
    ("ee", "e"),
    ("oh", "o"),
    ("blinkLeft", "blink_l"),
    ("blinkRight", "blink_r"),
];
/// The lists of all that an expression can change, in either version.
const EFFECTS: [&str; 5] =
    ["binds", "materialValues", "morphTargetBinds", "materialColorBinds", "textureTransformBinds"];

/// The Oculus visemes that VRM has no preset for.
const CONSONANTS: [&str; 9] = ["PP", "FF", "TH", "DD", "KK", "CH", "SS", "NN", "RR"];

/// A share of one target.
pub(super) struct Bind {
    node: Option<usize>,
    mesh: Option<usize>,
    pub target: usize,
    pub weight: f32,
}

impl Bind {
    pub fn holds(&self, node: usize, mesh: usize) -> bool {
        self.node == Some(node) || self.mesh == Some(mesh)
    }
}

/// Every expression, under its name in version 1.0.
pub(super) fn read(gltf: &Gltf) -> Vec<(String, Vec<Bind>)> {
    let binds = |list: &Value, full: f64| {
        let bind = |bind: &Value| {
            let (target, weight) = (index(&bind["index"])?, (bind["weight"].as_f64()? / full).clamp(0.0, 1.0) as f32);
            Some(Bind { node: index(&bind["node"]), mesh: index(&bind["mesh"]), target, weight })
        };
        items(list).iter().filter_map(bind).collect::<Vec<_>>()
    };
    let both = |own: &Value| [binds(&own["binds"], 100.0), binds(&own["morphTargetBinds"], 1.0)];
    all(&gltf.json).map(|(name, own)| (name.into(), both(own).into_iter().flatten().collect())).collect()
}

/// The names of the expressions that do something.
pub(crate) fn active(root: &Value) -> Vec<&str> {
    all(root).filter(|(_, expression)| !is_idle(expression)).map(|(name, _)| name).collect()
}

fn all(root: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let extensions = &root["extensions"];
    let old = items(&extensions["VRM"]["blendShapeMaster"]["blendShapeGroups"]).iter();
    let new = ["preset", "custom"].into_iter().flat_map(|kind| entries(&extensions["VRMC_vrm"]["expressions"][kind]));
    old.map(|group| (name_of(group), group)).chain(new.map(|(name, expression)| (name.as_str(), expression)))
}

fn is_idle(expression: &Value) -> bool {
    EFFECTS.iter().all(|effect| items(&expression[effect]).is_empty())
}

fn name_of(group: &Value) -> &str {
    match text(&group["presetName"]) {
        "" | "unknown" => text(&group["name"]),
        preset => OLD_NAMES.iter().find(|names| names.1 == preset).map_or(preset, |names| names.0),
    }
}

/// Gives a VRM an expression for each of the 52 shapes, as "perfect sync" needs, and fills the presets that do nothing.
///
/// Viewers add expressions up, so no emotion gets a blink, and nothing gets a gaze if bones turn the eyes.
pub(super) fn complete(gltf: &mut Gltf, shown: &[usize]) {
    let (targets, has_eye_bones) = (find_targets(gltf, shown), vrm::looks_by_bones(&gltf.json));
    for mix in MixSet::Vrm.mixes().iter().filter(|mix| !(has_eye_bones && mix.name.starts_with("look"))) {
        let blinks_twice = |shape: Shape| shape.stem() == "eyeBlink" && !mix.name.starts_with("blink");
        let mut binds = mixed(&targets, |shape| if blinks_twice(shape) { 0.0 } else { mix.weights[shape.index()] });
        if binds.is_empty() {
            binds = targets.iter().filter(|at| at.name.eq_ignore_ascii_case(mix.name)).map(|at| (at, 1.0)).collect();
        }
        if !binds.is_empty() {
            fill(gltf, mix.name, true, &binds, None);
        }
    }
    for shape in Shape::all() {
        let name = shape.name()[..1].to_uppercase() + &shape.name()[1..];
        let binds = mixed(&targets, |other| f32::from(other == shape));
        match shape.stem() {
            _ if binds.is_empty() => {}
            // A tracker looks for all 52 names before it drives any.
            stem if stem.starts_with("eyeLook") && has_eye_bones => fill(gltf, &name, false, &[], None),
            stem if stem.starts_with("eyeLook") => fill(gltf, &name, false, &binds, Some("overrideLookAt")),
            "eyeBlink" => fill(gltf, &name, false, &binds, Some("overrideBlink")),
            _ => fill(gltf, &name, false, &binds, None),
        }
    }
}

/// [`complete`], for all of a document's meshes.
pub(crate) fn complete_all(gltf: &mut Gltf) {
    complete(gltf, &mesh_nodes(gltf));
}

/// Adds the visemes besides the five vowels, as expressions of their own.
pub(crate) fn add_consonants(gltf: &mut Gltf) {
    let targets = find_targets(gltf, &mesh_nodes(gltf));
    for mix in MixSet::Visemes.mixes() {
        let name = mix.name.trim_start_matches("viseme_").to_uppercase();
        let binds = mixed(&targets, |shape| mix.weights[shape.index()]);
        if CONSONANTS.contains(&name.as_str()) && !binds.is_empty() {
            fill(gltf, &name, false, &binds, None);
        }
    }
}

fn mesh_nodes(gltf: &Gltf) -> Vec<usize> {
    (0..gltf.list("nodes").len()).filter(|&node| gltf.json["nodes"][node].get("mesh").is_some()).collect()
}

/// A morph target at a node.
struct Target {
    name: String,
    /// Which of the 52 it is.
    shape: Option<Shape>,
    node: usize,
    mesh: usize,
    index: usize,
}

fn find_targets(gltf: &Gltf, shown: &[usize]) -> Vec<Target> {
    let mut targets = Vec::new();
    for &node in shown {
        let mesh = index(&gltf.json["nodes"][node]["mesh"]).unwrap_or_default();
        let names = super::names(&gltf.json["meshes"][mesh]).into_iter().enumerate();
        let target =
            |(index, name): (usize, &str)| Target { name: name.into(), shape: Shape::named(name), node, mesh, index };
        targets.extend(names.map(target));
    }
    // An artist's `eyeBlink_L` counts only where no `eyeBlinkLeft` has been made from it.
    let named: rustc_hash::FxHashSet<usize> = targets.iter().filter_map(|at| at.shape.map(Shape::index)).collect();
    for target in targets.iter_mut().filter(|target| target.shape.is_none()) {
        target.shape = Shape::spelled(&target.name).filter(|shape| !named.contains(&shape.index()));
    }
    targets
}

fn mixed(targets: &[Target], weight: impl Fn(Shape) -> f32) -> Vec<(&Target, f32)> {
    targets.iter().filter_map(|at| Some((at, weight(at.shape?)))).filter(|&(_, weight)| weight > 0.0).collect()
}

/// Binds an expression unless it does something already. In version 1.0 it then shuts out the presets that it `overrides`.
fn fill(gltf: &mut Gltf, name: &str, is_preset: bool, binds: &[(&Target, f32)], overrides: Option<&str>) {
    let Some(extensions) = gltf.json.get_mut("extensions") else { return };
    let percents = || binds.iter().map(|&(at, weight)| (at, (f64::from(weight) * 100.0).round()));
    if let Some(group) = extensions.get_mut("VRM").map(|vrm| old_group(vrm, name, is_preset)).filter(|own| is_idle(own))
    {
        let binds = percents().map(|(at, by)| json!({"mesh": at.mesh, "index": at.index, "weight": by}));
        json::object(group).insert("binds".into(), binds.collect());
    }
    if let Some(vrm) = extensions.get_mut("VRMC_vrm") {
        let list = child(child(vrm, "expressions"), if is_preset { "preset" } else { "custom" });
        let own = entries(list).map(|entry| entry.0.clone()).find(|own| own.eq_ignore_ascii_case(name));
        let expression = child(list, own.as_deref().unwrap_or(name));
        if is_idle(expression) {
            let binds = percents().map(|(at, by)| json!({"node": at.node, "index": at.index, "weight": by / 100.0}));
            json::set_list(expression, "morphTargetBinds", binds.collect());
            overrides.map(|presets| json::object(expression).insert(presets.into(), "block".into()));
        }
    }
}

fn child<'a>(owner: &'a mut Value, key: &str) -> &'a mut Value {
    json::object(owner).entry(key).or_insert_with(|| json!({}))
}

fn old_group<'a>(vrm: &'a mut Value, name: &str, is_preset: bool) -> &'a mut Value {
    let master = child(vrm, "blendShapeMaster");
    let known = items(&master["blendShapeGroups"]).iter().position(|group| name_of(group).eq_ignore_ascii_case(name));
    let place = known.unwrap_or_else(|| {
        let old = OLD_NAMES.iter().find(|names| names.0 == name).map_or(name, |names| names.1);
        let preset = if is_preset && name != "surprised" { old.to_lowercase() } else { "unknown".into() };
        let name = old[..1].to_uppercase() + &old[1..];
        let group = json!({"name": name, "presetName": preset, "binds": [], "materialValues": [], "isBinary": false});
        json::append(master, "blendShapeGroups", group)
    });
    &mut master["blendShapeGroups"][place]
}
