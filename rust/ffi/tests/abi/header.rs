//! The C ABI: constants, signatures, and structs as the C compiler lays them out.
#![cfg(target_pointer_width = "64")]

use std::{env, fs, process::Command};

use super::{Facts, changes, hold_to, parse, root, sources};

/// `const float *positions` and `float position[3]` as a name and a type.
fn variable(text: &str) -> (&str, String) {
    let (head, dimensions) = text.trim().split_at(text.trim().find('[').unwrap_or(text.trim().len()));
    let (kind, name) = head.split_at(head.rfind([' ', '*']).unwrap() + 1);
    (name, kind.replace("struct ", "").trim().to_owned() + dimensions)
}

/// The field at which each struct that has grown ended in its first release. The library accepts sizes from there up.
fn first_additions() -> Facts {
    let addition = |block: &str| {
        let (name, body) = block.split_once("\n}")?.0.split_once(' ')?;
        Some((name.into(), body.split_once("const FIRST_SIZE")?.1.split_once("(Self, ")?.1.split_once(')')?.0.into()))
    };
    let sources = sources(&root().join("rust/ffi/src"), "rs");
    sources.iter().flat_map(|source| source.split("\nunsafe impl Growable for ").skip(1)).filter_map(addition).collect()
}

fn facts(header: &str, first_additions: &Facts) -> Facts {
    let mut program = String::new();
    let mut print =
        |fact: String, number: String| program += &format!("printf(\"{fact}\\n\", (long long)({number}));\n");
    let lines = || header.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    for constant in lines().map(|line| line.trim_start_matches("#define ")).filter(|line| line.starts_with("SINEW_")) {
        if let Some((name, _)) = constant.split_once(' ') {
            print(format!("constant {name} = %lld"), name.into());
        }
    }
    let code = lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(" ");
    for name in code.split("typedef enum ").skip(1).map(|rest| rest.split(' ').next().unwrap()) {
        print(format!("enum {name} = %lld"), format!("sizeof({name})"));
    }
    for rest in code.split("typedef struct ").skip(1) {
        let (name, body) = rest.split_once('}').unwrap().0.split_once(" {").unwrap();
        for (field, kind) in body.trim().split_terminator(';').map(variable) {
            print(format!("field {name}.{field} = {kind} at %lld"), format!("offsetof({name}, {field})"));
        }
        print(format!("size {name} = %lld"), format!("sizeof({name})"));
        let least = first_additions.get(name).map(|field| format!("offsetof({name}, {field})"));
        print(format!("least size {name} = %lld"), least.unwrap_or(format!("sizeof({name})")));
    }
    for declaration in code.split([';', '{']).filter(|declaration| declaration.contains('(')) {
        let (head, parameters) = declaration.trim_end_matches(')').split_once('(').unwrap();
        let (name, result) = variable(head);
        let kinds: Vec<String> =
            parameters.split(',').filter(|&own| own != "void").map(|own| variable(own).1).collect();
        program += &format!("puts(\"function {name} = {result} ({})\");\n", kinds.join(", "));
    }
    let scratch = tempfile::tempdir().unwrap();
    let [source, binary] = ["abi.c", "abi"].map(|name| scratch.path().join(name));
    fs::write(&source, format!("{header}\n#include <stdio.h>\nint main(void) {{\n{program}}}\n")).unwrap();
    crate::run(Command::new(env::var_os("CC").unwrap_or("cc".into())).arg(source).arg("-o").arg(&binary));
    parse(&String::from_utf8(Command::new(binary).output().unwrap().stdout).unwrap())
}

fn breaks(old: &Facts, new: &Facts) -> Vec<String> {
    let number = |value: &str| value.rsplit(' ').next().unwrap().parse::<u64>().unwrap();
    let mut breaks = changes(old, new, |name, was, is| match name.strip_prefix("size ") {
        Some(own) => {
            old.get(&format!("field {own}.size")).is_some_and(|own| own == "size_t at 0") && number(is) > number(was)
        }
        None if name == "constant SINEW_API_VERSION" => number(is) > number(was),
        None => name.starts_with("least size ") && number(is) < number(was),
    });
    for (name, value) in new.iter().filter(|(name, _)| !old.contains_key(*name)) {
        let owner = name.strip_prefix("field ").and_then(|field| field.split_once('.'));
        if owner
            .and_then(|(owner, _)| old.get(&format!("size {owner}")))
            .is_some_and(|size| number(value) < number(size))
        {
            breaks.push(format!("{name} lies within the old size, where an older caller leaves any bytes"));
        }
    }
    breaks
}

fn committed() -> String {
    fs::read_to_string(root().join("include/sinew.h")).unwrap()
}

#[test]
fn the_header_has_only_grown() {
    let (header, additions) = (committed(), first_additions());
    let now = facts(&header, &additions);
    let functions = now.keys().filter(|name| name.starts_with("function ")).count();
    assert_eq!((functions, &additions["SinewFiles"][..]), (header.matches("\nSinewStatus sinew_").count(), "prefix"));
    hold_to("c-abi.txt", &now, breaks);
}

#[test]
fn each_kind_of_break_is_caught_and_additions_pass() {
    let header = "#include <stddef.h>\n#define SINEW_API_VERSION 3\nenum SinewKind {\nSINEW_KIND_A = 0,\n};\n\
                  typedef struct SinewPoint { float x[3]; } SinewPoint;\n\
                  typedef struct SinewOptions { size_t size; int twist; } SinewOptions;\n\
                  int sinew_go(const struct SinewOptions *options, int count);\n";
    let old = facts(header, &Facts::new());
    let after =
        |from: &str, to: &str, additions: &str| breaks(&old, &facts(&header.replace(from, to), &parse(additions)));
    for (from, to, additions, cause) in [
        ("A = 0", "A = 1", "", "SINEW_KIND_A was 0"),
        ("VERSION 3", "VERSION 2", "", "SINEW_API_VERSION was 3"),
        ("sinew_go", "sinew_start", "", "sinew_go has gone"),
        ("int count", "long count", "", "sinew_go was"),
        ("int twist", "float twist", "", "twist was int at 8"),
        ("int twist", "double lean; int twist", "", "is int at 16"),
        ("int twist", "int twist; int lean", "", "lean lies within the old size"),
        ("int twist", "int twist; double lean", "", "least size SinewOptions was 16"),
        ("x[3]", "x[3]; float w", "SinewPoint = w", "size SinewPoint was 12"),
    ] {
        let found = after(from, to, additions).join("\n");
        assert!(found.contains(cause), "{to}: {found}");
    }
    for (from, to, additions) in [
        ("int twist", "int twist; double lean", "SinewOptions = lean"),
        ("A = 0,", "A = 0,\nSINEW_KIND_B = 1,", ""),
        ("VERSION 3", "VERSION 4", ""),
        ("count);", "number);\nint sinew_stop(void);", ""),
    ] {
        assert_eq!(after(from, to, additions), [""; 0], "{to}");
    }
}
