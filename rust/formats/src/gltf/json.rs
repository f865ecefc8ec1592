//! Ways into JSON that cannot panic, whatever its shape.

use glam::DVec3;
use serde_json::{Map, Value};
use sinew_core::Result;

use crate::error::invalid;

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn items_mut<'a>(object: &'a mut Value, key: &str) -> &'a mut [Value] {
    object.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A count or an index. Some exporters write them as `3.0`.
pub fn index(value: &Value) -> Option<usize> {
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
}

/// An index that has to be below `count`.
pub fn reference(value: &Value, count: usize, what: &str) -> Result<usize> {
    index(value).filter(|&index| index < count).ok_or_else(|| match value {
        Value::Number(number) => invalid(format!("{what} {number} is used but does not exist")),
        _ => invalid(format!("a reference to a {what} is missing or is not a number")),
    })
}

pub fn numbers<const N: usize>(value: &Value) -> Option<[f64; N]> {
    items(value).iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn vector(value: &Value) -> Option<DVec3> {
    numbers(value).map(DVec3::from)
}

/// The value as an object. Anything else is replaced by an empty one.
pub fn object(value: &mut Value) -> &mut Map<String, Value> {
    if !value.is_object() {
        *value = Map::new().into();
    }
    value.as_object_mut().expect("just made an object")
}

/// Appends to an object's array, which is made if need be, and returns the index.
pub fn append(owner: &mut Value, key: &str, item: Value) -> usize {
    match object(owner).entry(key).or_insert(Value::Null) {
        Value::Array(list) => {
            list.push(item);
            list.len() - 1
        }
        other => {
            *other = vec![item].into();
            0
        }
    }
}

pub fn remove(owner: &mut Value, key: &str) -> Option<Value> {
    owner.as_object_mut()?.shift_remove(key)
}

/// Removes and returns an object's array.
pub fn take_list(owner: &mut Value, key: &str) -> Vec<Value> {
    match remove(owner, key) {
        Some(Value::Array(list)) => list,
        _ => Vec::new(),
    }
}

/// Sets an array, or removes it if it is empty, which glTF forbids.
pub fn set_list<T: Into<Value>>(owner: &mut Value, key: &str, list: Vec<T>) {
    if list.is_empty() {
        remove(owner, key);
    } else {
        object(owner).insert(key.into(), list.into());
    }
}

/// Removes an extension from an object, and `extensions` with it if that was the last.
pub fn take_extension(owner: &mut Value, name: &str) -> Option<Value> {
    let extension = remove(owner.get_mut("extensions")?, name)?;
    if entries(&owner["extensions"]).next().is_none() {
        remove(owner, "extensions");
    }
    Some(extension)
}

/// Takes extensions off a document's lists of those used and required.
pub fn undeclare(root: &mut Value, gone: impl Fn(&str) -> bool) {
    for key in ["extensionsUsed", "extensionsRequired"] {
        if let Some(Value::Array(names)) = root.get_mut(key) {
            names.retain(|name| !name.as_str().is_some_and(&gone));
        }
    }
}

/// Calls `action` on each value at a path such as `nodes/*/children/*`, where `*` is every item or field.
pub fn visit(value: &mut Value, path: &str, action: &mut dyn FnMut(&mut Value)) {
    if path.is_empty() {
        return action(value);
    }
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match (step, value) {
        ("*", Value::Array(list)) => list.iter_mut().for_each(|item| visit(item, rest, action)),
        ("*", Value::Object(map)) => map.values_mut().for_each(|item| visit(item, rest, action)),
        (key, value) => value.get_mut(key).into_iter().for_each(|item| visit(item, rest, action)),
    }
}

/// Renumbers the indices at some paths. One that `new` does not cover stays.
pub fn renumber(root: &mut Value, paths: &[&str], new: impl Fn(usize) -> Option<usize>) {
    for path in paths {
        visit(root, path, &mut |value| {
            if let Some(index) = index(value).and_then(&new) {
                *value = index.into();
            }
        });
    }
}
