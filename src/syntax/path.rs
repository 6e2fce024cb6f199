//! References as Terraform reads them where it evaluates nothing: by their steps.

use super::{Expr, ExprKind, Part};

#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    Name(&'a str),
    Key(&'a Expr),
}

impl<'a> Step<'a> {
    pub fn name(self) -> Option<&'a str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    pub fn key(self) -> Option<&'a Expr> {
        if let Self::Key(key) = self { Some(key) } else { None }
    }
}

impl Expr {
    /// The steps of `a.b[c]`, from the first. `None` for anything else, a splat too.
    pub fn steps(&self) -> Option<Vec<Step<'_>>> {
        fn step(expr: &Expr) -> Option<Step<'_>> {
            Some(match &expr.kind {
                ExprKind::Name(name) | ExprKind::Word(name) => Step::Name(name),
                ExprKind::Null => Step::Name("null"),
                ExprKind::Bool(flag) => Step::Name(if *flag { "true" } else { "false" }),
                ExprKind::Attr(_, name) => Step::Name(&name.name),
                ExprKind::Index(_, key) => Step::Key(key),
                _ => return None,
            })
        }
        let mut steps = std::iter::successors(Some(self), |expr| expr.base())
            .map(step)
            .collect::<Option<Vec<_>>>()?;
        steps.reverse();
        Some(steps)
    }

    /// The same, if no key has to be computed.
    pub fn fixed_steps(&self) -> Option<Vec<Step<'_>>> {
        self.steps()
            .filter(|steps| steps.iter().filter_map(|step| step.key()).all(Self::is_scalar_literal))
    }

    /// The names that it starts with: `a` and `b` of `a.b[0].c`.
    pub fn leading_names(&self) -> Vec<&str> {
        let mut chain: Vec<_> = std::iter::successors(Some(self), |expr| expr.base()).collect();
        let root = chain.pop().and_then(Self::as_name);
        let names = chain.into_iter().rev().map_while(|expr| Some(expr.as_attr()?.1.name.as_str()));
        root.map(|root| std::iter::once(root).chain(names).collect()).unwrap_or_default()
    }

    /// Each of [`Self::free_names`] with all the steps that follow it.
    pub fn free_references(&self) -> Vec<&Self> {
        let mut roots: rustc_hash::FxHashSet<_> =
            self.free_names().into_iter().map(Self::id).collect();
        self.descendants().into_iter().filter(|expr| roots.remove(&expr.root().id())).collect()
    }

    /// The `x` of `"${x}"`.
    pub fn as_lone_interpolation(&self) -> Option<&Self> {
        let ExprKind::Template(parts) = &self.kind else { return None };
        if let [Part::Interpolation(inner)] = &**parts { Some(inner) } else { None }
    }

    pub fn as_tuple(&self) -> Option<&[Self]> {
        if let ExprKind::Tuple(items) = &self.kind { Some(items) } else { None }
    }

    /// The value of the last `key` of an object that is written out.
    pub fn item(&self, key: &str) -> Option<&Self> {
        Some(&self.as_object()?.iter().rfind(|item| item.key.as_text() == Some(key))?.value)
    }
}
