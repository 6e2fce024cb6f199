use std::cmp::Ordering;

use triomphe::{Arc, ThinArc};

use crate::source::Name;

/// Named members, sorted by name as Terraform iterates them.
///
/// A value, its type and all that is made from them share the names, which also makes comparing cheap.
#[derive(Clone, Debug)]
pub struct Fields<T>(Option<ThinArc<Arc<[Name]>, T>>);

/// Up to this many names, testing each for equality beats ordering them.
const MAX_SCANNED: usize = 12;

impl<T> Fields<T> {
    fn keys(&self) -> &[Name] {
        self.0.as_ref().map_or(&[], |it| &it.header.header)
    }

    fn members(&self) -> &[T] {
        self.0.as_ref().map_or(&[], |it| &it.slice)
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        let at = match self.keys() {
            keys if keys.len() <= MAX_SCANNED => keys.iter().position(|key| key.as_str() == name),
            keys => keys.binary_search_by(|key| key.as_str().cmp(name)).ok(),
        };
        self.members().get(at?)
    }

    pub fn len(&self) -> usize {
        self.members().len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, &T)> + Clone {
        self.keys().iter().zip(self.members())
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.keys().iter().map(Name::as_str)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        self.members().iter()
    }

    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Fields<U> {
        self.with_values(self.values().map(change))
    }

    /// The same names with other members, one for each, given in order.
    pub fn with_values<U>(
        &self,
        members: impl IntoIterator<Item = U, IntoIter: ExactSizeIterator>,
    ) -> Fields<U> {
        let names = self.0.as_ref().map(|it| Arc::clone(&it.header.header));
        Fields(names.map(|names| ThinArc::from_header_and_iter(names, members.into_iter())))
    }

    pub fn has_names_of<U>(&self, other: &Fields<U>) -> bool {
        std::ptr::eq(self.keys(), other.keys()) || self.keys() == other.keys()
    }

    fn of_sorted(members: Vec<(Name, T)>) -> Self {
        Self((!members.is_empty()).then(|| {
            let names = members.iter().map(|it| it.0.clone()).collect();
            ThinArc::from_header_and_iter(names, members.into_iter().map(|it| it.1))
        }))
    }
}

impl<T: Clone> Fields<T> {
    /// The members of both. `both` makes one of two that have the same name.
    pub fn union(&self, other: &Self, both: impl Fn(&T, &T) -> T) -> Self {
        if self.has_names_of(other) {
            return self.with_values(self.values().zip(other.values()).map(|(a, b)| both(a, b)));
        }
        let (mut all, mut theirs) = (Vec::with_capacity(self.len()), other.iter().peekable());
        let owned = |(name, member): (&Name, &T)| (name.clone(), member.clone());
        for (name, own) in self.iter() {
            let mut order = Ordering::Greater;
            all.extend(
                std::iter::from_fn(|| {
                    theirs.next_if(|it| {
                        order = it.0.cmp(name);
                        order.is_lt()
                    })
                })
                .map(owned),
            );
            let twin = theirs.next_if(|_| order.is_eq());
            all.push((name.clone(), twin.map_or_else(|| own.clone(), |it| both(own, it.1))));
        }
        all.extend(theirs.map(owned));
        Self::of_sorted(all)
    }
}

impl<T> Default for Fields<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: PartialEq> PartialEq for Fields<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.members(), other.members())
            || (self.has_names_of(other) && self.members() == other.members())
    }
}

/// Of a repeated name, the last member stays.
impl<T> FromIterator<(Name, T)> for Fields<T> {
    fn from_iter<I: IntoIterator<Item = (Name, T)>>(members: I) -> Self {
        let mut members: Vec<_> = members.into_iter().collect();
        if !members.is_sorted_by(|a, b| a.0 < b.0) {
            members.sort_by(|a, b| a.0.cmp(&b.0));
            members.dedup_by(|later, earlier| {
                let repeated = later.0 == earlier.0;
                if repeated {
                    std::mem::swap(later, earlier);
                }
                repeated
            });
        }
        Self::of_sorted(members)
    }
}

#[cfg(test)]
mod tests {
    use super::Fields;

    #[test]
    fn a_union_keeps_the_order_and_combines_twins() {
        let fields = |pairs: &[(&str, u8)]| {
            pairs.iter().map(|it| (it.0.into(), it.1)).collect::<Fields<_>>()
        };
        let union = fields(&[("b", 1), ("d", 2)])
            .union(&fields(&[("e", 3), ("d", 4), ("a", 5)]), |a, b| a + b);
        assert_eq!(union, fields(&[("a", 5), ("b", 1), ("d", 6), ("e", 3)]));
    }
}
