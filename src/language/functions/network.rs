use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::signature::Param::{Bool, Num, Str, Strs};
use super::{Args, Folded, Function, Rejection};
use crate::language::Since;
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::fold("cidrcontains", &[Str, Str], Bool, cidrcontains).since(Since::opentofu(1, 7)),
    Function::infer("cidrhost", &[Str, Num], Str, cidrhost),
    Function::fold("cidrnetmask", &[Str], Str, cidrnetmask),
    Function::infer("cidrsubnet", &[Str, Num, Num], Str, cidrsubnet),
    Function::infer("cidrsubnets", &[Str], Strs, cidrsubnets).variadic(Num),
];

/// Terraform reads leading zeros as decimal digits, where Rust refuses them.
fn address(text: &str) -> Option<IpAddr> {
    let octets: Option<Vec<u8>> =
        text.split('.').map(|it| it.parse::<u8>().ok().filter(|_| !it.starts_with('+'))).collect();
    octets
        .and_then(|it| <[u8; 4]>::try_from(it).ok())
        .map(IpAddr::from)
        .or_else(|| text.parse().ok())
}

fn network(args: &Args, at: usize) -> Folded<IpNet> {
    let text = args.text(at)?;
    // Terraform takes leading zeros in an IPv6 address too.
    if text.contains(':')
        && text
            .split([':', '.', '/'])
            .any(|group| group.starts_with('0') && (group.len() > 4 || text.contains('.')))
    {
        return Err(Rejection::Unmodelled);
    }
    let parsed = text.split_once('/').and_then(|(first, length)| {
        IpNet::new(address(first)?, length.parse().ok().filter(|_| !length.starts_with('+'))?).ok()
    });
    match parsed
        .ok_or_else(|| Rejection::value(at, "it is not an address range in CIDR notation"))?
        .trunc()
    {
        // Terraform treats these as IPv4 in some steps and not in others.
        IpNet::V6(range) if range.addr().to_ipv4_mapped().is_some() => Err(Rejection::Unmodelled),
        range => Ok(range),
    }
}

/// The highest number of `bits` bits.
fn highest(bits: u8) -> u128 {
    u128::MAX.checked_shr(128 - u32::from(bits)).unwrap_or(0)
}

fn offset(range: IpNet, distance: u128) -> IpAddr {
    match range.addr() {
        IpAddr::V4(first) => {
            Ipv4Addr::from_bits(first.to_bits() | u32::try_from(distance).unwrap_or(0)).into()
        }
        IpAddr::V6(first) => Ipv6Addr::from_bits(first.to_bits() | distance).into(),
    }
}

fn host_bits(range: IpNet) -> u8 {
    range.max_prefix_len() - range.prefix_len()
}

fn new_bits(args: &Args, at: usize, range: IpNet) -> Folded<u8> {
    let bits = args.integer(at)?;
    if bits < 0 {
        return Err(Rejection::Unmodelled);
    }
    let fitting = u8::try_from(bits).ok().filter(|&bits| bits <= host_bits(range));
    fitting.ok_or_else(|| {
        let reason =
            format!("a /{} has only {} host bits left", range.prefix_len(), host_bits(range));
        Rejection::value(
            at,
            if args[0].is_hidden() {
                "the range has fewer host bits left than that"
            } else {
                &reason
            },
        )
    })
}

fn cidrhost(args: &Args) -> Folded {
    let range = network(args, 0)?;
    let number = args
        .number(1)?
        .as_integer()
        .ok_or_else(|| Rejection::value(1, "it must be a whole number"))?;
    let last = highest(host_bits(range));
    let distance =
        u128::try_from(if args.number(1)?.is_negative() { number + last + 1 } else { number }).ok();
    let distance = distance
        .filter(|&it| it <= last)
        .ok_or_else(|| Rejection::value(1, "the range has no host of that number"))?;
    Ok(Value::string(offset(range, distance).to_string()))
}

fn cidrnetmask(args: &Args) -> Folded {
    match network(args, 0)? {
        IpNet::V4(range) => Ok(Value::string(range.netmask().to_string())),
        IpNet::V6(_) => Err(Rejection::value(0, "only an IPv4 range has a netmask")),
    }
}

fn cidrsubnet(args: &Args) -> Folded {
    // A fraction is refused whatever the range.
    let is_fraction =
        |at: &usize| args[*at].as_number().is_some_and(|it| it.as_integer().is_none());
    if let Some(at) = (1..=2).find(is_fraction) {
        return Err(Rejection::value(at, "it must be a whole number"));
    }
    let range = network(args, 0)?;
    let bits = new_bits(args, 1, range)?;
    let number = args.number(2)?.as_integer().ok_or(Rejection::Unmodelled)?;
    if args.number(2)?.is_negative() || bits >= 63 {
        return Err(Rejection::Unmodelled);
    }
    let number = u128::try_from(number).ok().filter(|&it| it <= highest(bits));
    let number = number.ok_or_else(|| {
        let reason =
            format!("with {bits} new bits, the subnets are numbered 0 to {}", highest(bits));
        Rejection::value(
            2,
            if args[1].is_hidden() {
                "the new bits are too few for that subnet number"
            } else {
                &reason
            },
        )
    })?;
    let first = offset(range, number.checked_shl((host_bits(range) - bits).into()).unwrap_or(0));
    Ok(Value::string(format!("{first}/{}", range.prefix_len() + bits)))
}

fn cidrsubnets(args: &Args) -> Folded {
    let range = network(args, 0)?;
    if range.addr().is_unspecified() {
        return Err(Rejection::Unmodelled);
    }
    let (mut subnets, mut next) = (Vec::new(), 0_u128);
    for at in 1..args.values.len() {
        // Only some releases take more for IPv6.
        if range.addr().is_ipv6() && args.integer(at)? > 32 {
            return Err(Rejection::Unmodelled);
        }
        if !(1..=32).contains(&args.integer(at)?) {
            return Err(Rejection::value(at, "it must be from 1 to 32"));
        }
        let bits = new_bits(args, at, range)?;
        let size = highest(host_bits(range) - bits) + 1;
        let start =
            next.checked_next_multiple_of(size).filter(|&it| it <= highest(host_bits(range)));
        let start = start
            .ok_or_else(|| Rejection::value(at, "the range has no room left for that subnet"))?;
        subnets.push(Value::string(format!(
            "{}/{}",
            offset(range, start),
            range.prefix_len() + bits
        )));
        next = start.saturating_add(size);
    }
    Ok(Value::list(Type::String, subnets))
}

fn cidrcontains(args: &Args) -> Folded {
    let outer = network(args, 0)?;
    let inner = address(args.text(1)?).map_or_else(|| network(args, 1), |it| Ok(it.into()))?;
    if outer.max_prefix_len() != inner.max_prefix_len() {
        return Err(Rejection::call("one argument is IPv4 and the other IPv6"));
    }
    Ok(Value::bool(outer.contains(&inner)))
}
