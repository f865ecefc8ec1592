use rustc_hash::FxHashMap;

/// Hands out names that are unique among those that it has handed out.
#[derive(Default)]
pub(crate) struct Names {
    /// Each name that is taken, with the last suffix tried on it.
    taken: FxHashMap<String, usize>,
}

impl Names {
    /// Unique names for a group. Every name that is free is kept before any other is changed.
    pub fn claim_all<'a>(&mut self, wanted: impl Iterator<Item = &'a str>, unnamed: &'a str) -> Vec<String> {
        let first: Vec<(&str, bool)> = wanted.map(|name| (name, !name.is_empty() && self.claim(name))).collect();
        let settle = |(name, kept): (&str, bool)| match kept {
            true => name.into(),
            false => self.numbered(if name.is_empty() { unnamed } else { name }),
        };
        first.into_iter().map(settle).collect()
    }

    /// Takes a name, if it is free.
    pub fn claim(&mut self, name: &str) -> bool {
        !self.taken.contains_key(name) && self.taken.insert(name.into(), 0).is_none()
    }

    fn numbered(&mut self, stem: &str) -> String {
        if self.claim(stem) {
            return stem.into();
        }
        loop {
            let suffix = self.taken.entry(stem.into()).or_default();
            *suffix += 1;
            let name = format!("{stem}_{suffix}");
            if self.claim(&name) {
                return name;
            }
        }
    }
}
