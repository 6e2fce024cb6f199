//! Version constraints, as in `required_version` and a module's `version`.

use rustc_hash::FxHashSet;

pub type Version = [u64; 3];

/// The version, and how many of its parts were written.
fn parse_parts(text: &str) -> Option<(Version, usize)> {
    let mut version = [0; 3];
    let mut written = 0;
    for part in text.trim().trim_start_matches('v').split('.') {
        *version.get_mut(written)? = part.parse().ok()?;
        written += 1;
    }
    Some((version, written))
}

pub fn parse(text: &str) -> Option<Version> {
    parse_parts(text).map(|(version, _)| version)
}

/// Whether `text` is one version, as in `v1.2.0-rc1`.
pub fn is_semantic(text: &str) -> bool {
    !text.contains(',') && text.split(['-', '+']).next().and_then(parse).is_some()
}

/// Whether `version` meets `constraints`, or `None` if they cannot be read.
pub fn admits(constraints: &str, version: Version) -> Option<bool> {
    constraints.split(',').try_fold(true, |admitted, constraint| {
        let constraint = constraint.trim();
        let (operator, bound) = constraint.split_at(constraint.find(char::is_alphanumeric)?);
        let (bound, written) = parse_parts(bound)?;
        let holds = match operator.trim() {
            "" | "=" => version == bound,
            "!=" => version != bound,
            ">" => version > bound,
            ">=" => version >= bound,
            "<" => version < bound,
            "<=" => version <= bound,
            "~>" => version >= bound && version[..written - 1] == bound[..written - 1],
            _ => return None,
        };
        Some(admitted && holds)
    })
}

impl super::Project<'_> {
    /// Whether a release from `first` on may run the module, by itself or from one of its callers.
    pub fn admits_since(&self, id: super::ModuleId, first: Version) -> bool {
        self.admits_since_unless_seen(id, first, &mut FxHashSet::default())
    }

    /// No module is among its own callers, so one that was seen has already said no.
    fn admits_since_unless_seen(
        &self,
        id: super::ModuleId,
        first: Version,
        seen: &mut FxHashSet<super::ModuleId>,
    ) -> bool {
        if !seen.insert(id) || !self.module(id).admits_since(first) {
            return false;
        }
        let mut callers = self.calling_modules(id).peekable();
        callers.peek().is_none() || callers.any(|it| self.admits_since_unless_seen(it, first, seen))
    }
}

impl super::Module<'_> {
    /// Whether `required_version` lets any release from `first` on run the module.
    pub fn admits_since(&self, first: Version) -> bool {
        // If any release is admitted, then so is one at or just above a bound.
        let bounds = self.version_constraints().flat_map(|(text, _)| text.split(','));
        let bounds =
            bounds.filter_map(|it| parse(it.trim_start_matches(|it: char| !it.is_ascii_digit())));
        let mut releases = bounds.chain([first]).flat_map(|[major, minor, patch]| {
            [[major, minor, patch], [major, minor, patch.saturating_add(1)]]
        });
        releases.any(|release| release >= first && self.admits(release))
    }

    pub fn admits(&self, release: Version) -> bool {
        self.version_constraints().all(|(text, _)| admits(text, release).unwrap_or(true))
    }

    pub fn version_constraints(&self) -> impl Iterator<Item = (&str, crate::source::Span)> {
        let written =
            self.all(super::DeclKind::Settings).filter_map(|it| it.value("required_version"));
        written.filter_map(|expr| Some((expr.as_text()?, expr.span)))
    }
}

#[cfg(test)]
mod tests {
    use super::admits;

    #[test]
    fn the_pessimistic_operator_frees_the_last_part() {
        assert_eq!(admits("~> 1.5", [1, 12, 0]), Some(true));
        assert_eq!(admits("~> 1.5.0", [1, 12, 0]), Some(false));
        assert_eq!(admits(">= 1.3, != 1.4.1, < 2", [1, 4, 1]), Some(false));
        assert_eq!(admits("latest", [1, 0, 0]), None);
    }
}
