use std::sync::Arc;

use crate::source::Name;

/// Named members, sorted by name as Terraform iterates them.
#[derive(Clone, Debug, PartialEq)]
pub struct Fields<T>(Arc<[(Name, T)]>);

impl<T> Fields<T> {
    pub fn get(&self, name: &str) -> Option<&T> {
        let at = self.0.binary_search_by(|(key, _)| key.as_str().cmp(name)).ok()?;
        Some(&self.0[at].1)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, &T)> + Clone {
        self.0.iter().map(|(name, member)| (name, member))
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        self.0.iter().map(|(_, member)| member)
    }

    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Fields<U> {
        Fields(self.0.iter().map(|(name, member)| (name.clone(), change(member))).collect())
    }

    /// The same names with other members, given in order.
    pub fn with_values<U>(&self, members: impl IntoIterator<Item = U>) -> Fields<U> {
        Fields(self.0.iter().map(|(name, _)| name.clone()).zip(members).collect())
    }

    pub fn has_names_of<U>(&self, other: &Fields<U>) -> bool {
        self.len() == other.len() && self.names().eq(other.names())
    }
}

impl<T> Default for Fields<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

/// Of a repeated name, the last member stays.
impl<T> FromIterator<(Name, T)> for Fields<T> {
    fn from_iter<I: IntoIterator<Item = (Name, T)>>(members: I) -> Self {
        let mut members: Vec<_> = members.into_iter().collect();
        members.sort_by(|a, b| a.0.cmp(&b.0));
        members.dedup_by(|later, earlier| {
            let repeated = later.0 == earlier.0;
            if repeated {
                std::mem::swap(later, earlier);
            }
            repeated
        });
        Self(members.into())
    }
}
