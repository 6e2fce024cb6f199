//! The jobs of a matrix.

use super::expressions::{Datum, Fields, are_equal};
use crate::inputs::spelling::hole;
use crate::limits::Limit;

/// Each way to pick one value of every axis.
pub(super) fn product<K: Clone, V: Clone>(axes: &[(K, Vec<V>)]) -> Result<Vec<Vec<(K, V)>>, Limit> {
    axes.iter().try_fold(vec![Vec::new()], |rows, (key, values)| {
        Limit::MatrixJobs.admit(rows.len() * values.len())?;
        let extend = |row: &Vec<_>| {
            values
                .iter()
                .map(|value| [&row[..], &[(key.clone(), value.clone())]].concat())
                .collect::<Vec<_>>()
        };
        Ok(rows.iter().flat_map(extend).collect())
    })
}

/// The values of each job of a GitHub matrix. `None` if its keys are not known.
pub(super) fn of_github(matrix: Datum) -> Option<Result<Vec<Fields>, Limit>> {
    let Datum::Object(mut fields) = matrix else { return None };
    let mut entries = |key| match fields.remove(key) {
        None => Some(Vec::new()),
        Some(Datum::Array(items)) => items
            .into_iter()
            .map(|item| if let Datum::Object(fields) = item { Some(fields) } else { None })
            .collect(),
        Some(_) => None,
    };
    let (included, excluded): (Vec<Fields>, Vec<Fields>) =
        (entries("include")?, entries("exclude")?);
    let axis = |(key, values): (String, Datum)| match values {
        Datum::Array(values) => (key, values),
        _ => (key.clone(), vec![Datum::String(hole(&key))]),
    };
    let mut axes: Vec<_> = fields.into_iter().map(axis).collect();
    axes.sort_by(|a, b| a.0.cmp(&b.0));
    let mut jobs: Vec<_> = match product(&axes) {
        Ok(rows) => rows.into_iter().filter(|row| !row.is_empty()).map(Fields::from_iter).collect(),
        Err(limit) => return Some(Err(limit)),
    };
    // One that may be left out is left out.
    jobs.retain(|job| !excluded.iter().any(|entry| may_cover(entry, job)));

    let original = jobs.len();
    for entry in included {
        let mut on_axes = entry.clone();
        on_axes.retain(|key, _| axes.iter().any(|(axis, _)| axis == key));
        let mut is_added = false;
        for job in &mut jobs[..original] {
            // If it is not known which jobs an entry adds to, the matrix is not.
            let mut equal = on_axes.iter().map(|(key, value)| are_equal(value, &job[key]));
            if equal.clone().all(|is_equal| is_equal != Some(false)) {
                equal.try_for_each(|is_equal| is_equal.map(drop))?;
                job.extend(entry.clone());
                is_added = true;
            }
        }
        if !is_added {
            jobs.push(entry);
        }
        if let Err(limit) = Limit::MatrixJobs.admit(jobs.len()) {
            return Some(Err(limit));
        }
    }
    Some(Ok(jobs))
}

fn may_cover(entry: &Fields, job: &Fields) -> bool {
    entry.iter().all(|(key, wanted)| match (wanted, job.get(key)) {
        (Datum::Object(wanted), Some(Datum::Object(fields))) => may_cover(wanted, fields),
        (_, Some(value)) => are_equal(wanted, value) != Some(false) && !is_unknown(value),
        (_, None) => false,
    })
}

fn is_unknown(value: &Datum) -> bool {
    are_equal(value, value).is_none()
}
