//! Changes JSON by its values. A change to its bytes seldom leaves it JSON.

use fastrand::Rng;
use serde_json::{Value, json};

/// glTF's codes, and the edges of number types.
const NUMBERS: [f64; 20] = [
    -1.0,
    0.5,
    255.0,
    256.0,
    5120.0,
    5121.0,
    5122.0,
    5123.0,
    5125.0,
    5126.0,
    65535.0,
    65536.0,
    2147483648.0,
    4294967296.0,
    1.8e19,
    3e38,
    -3e38,
    1e-38,
    1e300,
    1e-300,
];
const WORDS: &str = include_str!("../../words.txt");

/// A JSON file or a GLB with a change to its values, most of the time.
pub fn mutated(bytes: &[u8], seed: u32) -> Option<Vec<u8>> {
    let random = &mut Rng::with_seed(seed.into());
    if random.u8(..4) == 0 {
        return None;
    }
    let Some(glb) = bytes.strip_prefix(b"glTF") else { return changed(bytes, random) };
    let (text, rest) = glb.get(16..)?.split_at_checked(u32::from_le_bytes(glb[8..12].try_into().ok()?) as usize)?;
    let (text, word) = (changed(text, random)?, |number: usize| (number as u32).to_le_bytes());
    Some([b"glTF", &word(2), &word(20 + text.len() + rest.len()), &word(text.len()), b"JSON", &text[..], rest].concat())
}

fn changed(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut root = serde_json::from_slice(text).ok().filter(Value::is_object)?;
    let donor = pick(&mut root, random).clone();
    let word = |random: &mut Rng| random.choice(Vec::from_iter(WORDS.split_whitespace())).unwrap_or_default();
    let simple = |random: &mut Rng| match random.u8(..8) {
        0..3 => json!(random.u8(..12)),
        3..5 => json!(random.choice(NUMBERS)),
        5 => json!(word(random)),
        _ => [json!(null), json!(true), json!([]), json!({}), json!([0, 0, 0])][random.usize(..5)].clone(),
    };
    match (pick(&mut root, random), random.u8(..6)) {
        (Value::Array(items), 0 | 1) if !items.is_empty() => items.push(items[random.usize(..items.len())].clone()),
        (Value::Array(items), 2 | 3) if !items.is_empty() => drop(items.remove(random.usize(..items.len()))),
        (Value::Object(fields), 0) => drop(fields.insert(word(random).into(), donor)),
        (Value::Object(fields), 1) => drop(fields.insert(word(random).into(), simple(random))),
        (Value::Object(fields), 2 | 3) => fields.retain(|_, _| random.u8(..4) > 0),
        (Value::String(text), 0..3) => *text = word(random).into(),
        (value, 5) => *value = donor,
        (value, _) => *value = simple(random),
    }
    serde_json::to_vec(&root).ok()
}

/// A value anywhere in a tree.
fn pick<'a>(mut value: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    loop {
        let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
        if count == 0 || random.u8(..8) == 0 {
            return value;
        }
        value = match value {
            Value::Array(items) => &mut items[random.usize(..count)],
            other => other.as_object_mut().and_then(|own| own.values_mut().nth(random.usize(..count))).unwrap(),
        };
    }
}
