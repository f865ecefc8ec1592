//! Weights as glTF stores them.

use std::ops::Range;

use serde_json::Value;
use sinew_core::{Error, MAX_INFLUENCES, Result, Skin};

use crate::gltf::{Component, Gltf, Usage, json};

pub(super) fn check(skin: &Skin, vertices: usize, joints: usize) -> Result<()> {
    let fault = if !(1..=MAX_INFLUENCES).contains(&skin.influences) {
        format!("a skin has 1 to {MAX_INFLUENCES} influences, not {}", skin.influences)
    } else if skin.weights.len() != vertices * skin.influences || skin.joints.len() != skin.weights.len() {
        format!("the skin covers {} vertices, but the mesh has {vertices}", skin.vertex_count())
    } else if let Some(joint) = skin.joints.iter().find(|&&joint| usize::from(joint) >= joints) {
        format!("the skin uses joint {joint}, but there are only {joints}")
    } else if skin.weights.iter().any(|weight| !weight.is_finite()) {
        "a weight is not finite".into()
    } else {
        return Ok(());
    };
    Err(Error::InvalidArgument(fault))
}

/// Fills `row` with the influences that have weight, each joint once, heaviest first.
pub(crate) fn merge_influences(influences: impl Iterator<Item = (usize, f32)>, row: &mut Vec<(usize, f32)>) {
    row.clear();
    for (joint, weight) in influences.filter(|&(_, weight)| weight > 0.0 && weight.is_finite()) {
        match row.iter_mut().find(|entry| entry.0 == joint) {
            Some(entry) => entry.1 += weight,
            None => row.push((joint, weight)),
        }
    }
    row.sort_by(|a, b| b.1.total_cmp(&a.1));
}

pub(super) fn remove_weights(attributes: &mut Value) {
    json::object(attributes).retain(|name, _| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));
}

/// Gives `attributes` some of a skin's rows. `slots` holds each joint's place in the glTF skin.
pub(crate) fn push_weights(gltf: &mut Gltf, attributes: &mut Value, skin: &Skin, rows: Range<usize>, slots: &[u16]) {
    let mut sets = vec![(vec![[0_u16; 4]; rows.len()], vec![[0_f32; 4]; rows.len()]); skin.influences.div_ceil(4)];
    let mut row = Vec::new();
    for (at, vertex) in rows.enumerate() {
        merge_influences(skin.of(vertex), &mut row);
        if row.is_empty() {
            row.push((0, 1.0));
        }
        let total: f64 = row.iter().map(|&(_, weight)| f64::from(weight)).sum();
        for (place, &(joint, weight)) in row.iter().enumerate() {
            let (joints, weights) = &mut sets[place / 4];
            joints[at][place % 4] = slots[joint];
            weights[at][place % 4] = (f64::from(weight) / total) as f32;
        }
    }
    remove_weights(attributes);
    for (set, (joints, weights)) in sets.iter().enumerate() {
        let joints = if slots.len() <= 256 {
            let bytes: Vec<[u8; 4]> = joints.iter().map(|row| row.map(|joint| joint as u8)).collect();
            gltf.push_accessor(&bytes, Component::U8, 4, Usage::Vertices)
        } else {
            gltf.push_accessor(joints, Component::U16, 4, Usage::Vertices)
        };
        attributes[format!("JOINTS_{set}")] = joints.into();
        attributes[format!("WEIGHTS_{set}")] = gltf.push_attribute(weights, 4).into();
    }
}
