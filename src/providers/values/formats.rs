//! Forms of text that a pattern describes badly.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::Text;
use crate::source::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Arn,
    /// If it is an ARN, it has no account ID that is cut short.
    ArnAccount,
    Cidr,
    /// If it is a range of addresses, it is written with the first of them.
    Network,
    Ip,
    Ipv4,
    Json,
    /// `cron(...)` or `rate(...)`, if it is either, is as AWS writes those.
    Schedule,
}

impl Format {
    pub(super) fn refuses(self, text: &Text) -> bool {
        let Some(whole) = text.whole() else {
            return self == Self::Arn && text.lacks_prefix("arn:");
        };
        // Providers differ on numbers that start with a zero.
        let is_padded = || whole.split(['.', '/']).any(|it| it.len() > 1 && it.starts_with('0'));
        match self {
            Self::Arn => text.lacks_prefix("arn:") || whole.split(':').count() < 6,
            Self::ArnAccount => {
                whole.starts_with("arn:")
                    && whole.split(':').nth(4).is_some_and(|account| {
                        !matches!(account.len(), 0 | 12)
                            && account.bytes().all(|it| it.is_ascii_digit())
                    })
            }
            Self::Cidr => whole.parse::<IpNet>().is_err() && !is_padded(),
            Self::Network => first_of(whole).is_some(),
            Self::Ip => whole.parse::<IpAddr>().is_err() && !is_padded(),
            Self::Ipv4 => match whole.parse::<IpAddr>() {
                Ok(address) => !address.to_canonical().is_ipv4(),
                Err(_) => !is_padded(),
            },
            Self::Json => serde_json::from_str::<IgnoredAny>(whole).is_err(),
            Self::Schedule => schedule_mistake(whole).is_some(),
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Arn => "an ARN",
            Self::ArnAccount => "an ARN whose account ID has 12 digits",
            Self::Cidr => "a range such as 10.0.0.0/16",
            Self::Network => "a range that is written with its first address",
            Self::Ip => "an IP address",
            Self::Ipv4 => "an IPv4 address",
            Self::Json => "JSON",
            Self::Schedule => "a schedule as AWS writes it",
        }
    }

    /// How to mend a `text` that it refuses.
    pub fn advice(self, text: &str) -> Option<String> {
        match self {
            Self::Network => Some(format!("write `{}`", first_of(text)?)),
            Self::Cidr => Some(format!(
                "write `{}` for that one address",
                IpNet::from(text.parse::<IpAddr>().ok()?)
            )),
            Self::Schedule => schedule_mistake(text).map(str::to_owned),
            _ => None,
        }
    }
}

/// The range as it should be written, if it is not.
fn first_of(text: &str) -> Option<IpNet> {
    let range: IpNet = text.parse().ok()?;
    (range != range.trunc()).then(|| range.trunc())
}

fn schedule_mistake(text: &str) -> Option<&'static str> {
    let inside = |name| {
        Some(text.strip_prefix(name)?.strip_suffix(')')?.split_whitespace().collect::<Vec<_>>())
    };
    if let Some(fields) = inside("cron(") {
        return match *fields {
            [_, _, day, _, weekday, _] if (day == "?") != (weekday == "?") => None,
            [_, _, _, _, _, _] => {
                Some("one of the day of the month and the day of the week must be `?`")
            }
            _ => Some(
                "give six fields: minute, hour, day of the month, month, day of the week and year",
            ),
        };
    }
    let Some(fields) = inside("rate(") else {
        return (!text.starts_with("at(")).then_some("write `cron(...)` or `rate(...)`");
    };
    let is_sound = matches!(*fields, [amount, unit] if amount.parse::<u32>().is_ok_and(|it| it > 0)
        && ["minute", "hour", "day"].contains(&unit.trim_end_matches('s')));
    (!is_sound).then_some("give a whole number and `minutes`, `hours` or `days`")
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AzureId {
    /// The segments that are the same in every such ID, and `*` for the others.
    pub shape: Name,
}

impl AzureId {
    pub(super) fn refuses(&self, text: &Text) -> bool {
        let Some(whole) = text.whole() else { return false };
        let segments = |id| str::split(id, '/').filter(|it| !it.is_empty());
        segments(whole).count() != segments(&self.shape).count()
            || segments(whole)
                .zip(segments(&self.shape))
                .any(|(own, wanted)| wanted != "*" && !own.eq_ignore_ascii_case(wanted))
    }
}
