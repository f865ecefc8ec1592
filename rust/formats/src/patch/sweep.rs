//! Removes the accessors and bytes that a patch has left unused.

use serde_json::{Value, json};
use sinew_core::Result;

use crate::gltf::{
    Component, Gltf, Usage, is_understood,
    json::{self, index, items, text},
};

const VERTEX_REFERENCES: [&str; 2] = ["meshes/*/primitives/*/attributes/*", "meshes/*/primitives/*/targets/*/*"];
const INDEX_REFERENCES: &str = "meshes/*/primitives/*/indices";
const ACCESSOR_REFERENCES: [&str; 6] = [
    VERTEX_REFERENCES[0],
    VERTEX_REFERENCES[1],
    INDEX_REFERENCES,
    "skins/*/inverseBindMatrices",
    "animations/*/samplers/*/input",
    "animations/*/samplers/*/output",
];
const VIEW_REFERENCES: [&str; 4] = [
    "accessors/*/bufferView",
    "accessors/*/sparse/indices/bufferView",
    "accessors/*/sparse/values/bufferView",
    "images/*/bufferView",
];

pub(crate) struct Sweep {
    /// An unknown extension may hold any index. Then nothing is renumbered: what is unused is only emptied.
    pub keeps_indices: bool,
    accessors_before: Vec<bool>,
    views_before: Vec<bool>,
}

impl Sweep {
    pub fn begin(gltf: &mut Gltf) -> Self {
        Self {
            keeps_indices: !gltf.list("extensionsUsed").iter().all(|name| is_understood(text(name))),
            accessors_before: referenced(&mut gltf.json, "accessors", &ACCESSOR_REFERENCES),
            views_before: referenced(&mut gltf.json, "bufferViews", &VIEW_REFERENCES),
        }
    }

    pub fn finish(self, gltf: &mut Gltf) -> Result<()> {
        let live = self.live(referenced(&mut gltf.json, "accessors", &ACCESSOR_REFERENCES), &self.accessors_before);
        leave_shared_views(gltf, &live)?;
        if self.keeps_indices {
            let dead = json::items_mut(&mut gltf.json, "accessors").iter_mut().zip(&live).filter(|(_, live)| !**live);
            dead.for_each(|(accessor, _)| {
                *accessor = json!({"componentType": Component::U8 as u32, "type": "SCALAR", "count": 1})
            });
        } else {
            compact(&mut gltf.json, "accessors", &ACCESSOR_REFERENCES, &live);
        }

        let live = self.live(referenced(&mut gltf.json, "bufferViews", &VIEW_REFERENCES), &self.views_before);
        if self.keeps_indices {
            for view in (0..live.len()).filter(|&view| !live[view]) {
                (gltf.json["bufferViews"][view], gltf.views[view]) = (json!({}), vec![0].into());
            }
        } else {
            compact(&mut gltf.json, "bufferViews", &VIEW_REFERENCES, &live);
            let mut live = live.into_iter();
            gltf.views.retain(|_| live.next() == Some(true));
        }
        Ok(())
    }

    /// What nothing known referred to before the patch may belong to an unknown extension.
    fn live(&self, mut now: Vec<bool>, before: &[bool]) -> Vec<bool> {
        now.iter_mut().zip(before).for_each(|(now, before)| *now |= self.keeps_indices && !before);
        now
    }
}

/// Gives a view of its own to each live accessor that shares one with a dead accessor.
fn leave_shared_views(gltf: &mut Gltf, live: &[bool]) -> Result<()> {
    let view_of = |gltf: &Gltf, accessor: usize| index(&gltf.json["accessors"][accessor]["bufferView"]);
    let stale: rustc_hash::FxHashSet<usize> =
        (0..live.len()).filter(|&accessor| !live[accessor]).filter_map(|accessor| view_of(gltf, accessor)).collect();
    let vertices = referenced(&mut gltf.json, "accessors", &VERTEX_REFERENCES);
    let indices = referenced(&mut gltf.json, "accessors", &[INDEX_REFERENCES]);
    for number in (0..live.len()).filter(|&accessor| live[accessor]) {
        if !view_of(gltf, number).is_some_and(|view| stale.contains(&view)) {
            continue;
        }
        let (accessor, shape) = gltf.accessor(&number.into())?;
        let rows = gltf.rows(accessor, shape.count, shape.row_bytes())?;
        let usage = match (vertices[number], indices[number]) {
            (true, _) => Usage::Vertices,
            (_, true) => Usage::Indices,
            _ => Usage::Other,
        };
        gltf.json["accessors"][number]["bufferView"] = gltf.push_rows(&rows, shape.row_bytes(), usage).into();
        json::remove(&mut gltf.json["accessors"][number], "byteOffset");
    }
    Ok(())
}

/// Whether any of the paths refers to each item of a list.
pub(crate) fn referenced(owner: &mut Value, list: &str, paths: &[&str]) -> Vec<bool> {
    let mut used = vec![false; items(&owner[list]).len()];
    for path in paths {
        json::visit(owner, path, &mut |value| {
            if let Some(used) = index(value).and_then(|item| used.get_mut(item)) {
                *used = true;
            }
        });
    }
    used
}

/// Keeps a list's live items, and renumbers the references to them.
pub(crate) fn compact(owner: &mut Value, list: &str, paths: &[&str], live: &[bool]) {
    let places: Vec<usize> =
        live.iter().scan(0, |next, &live| Some(std::mem::replace(next, *next + usize::from(live)))).collect();
    json::renumber(owner, paths, |item| places.get(item).copied());
    if let Some(Value::Array(items)) = owner.get_mut(list) {
        let mut live = live.iter();
        items.retain(|_| live.next() == Some(&true));
    }
}
