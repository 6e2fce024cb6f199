use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::Encoding;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::signature::Param::{Any, Str};
use super::{Args, Body, Folded, Function, Rejection};
use crate::language::Since;
use crate::value::{Type, Value};

const QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub const FUNCTIONS: &[Function] = &[
    Function::fold("base64decode", &[Str], Str, |args| utf8(from_base64(args.text(0)?)?)),
    Function::fold("base64encode", &[Str], Str, |args| {
        Ok(Value::string(to_base64(args.text(0)?.as_bytes())))
    }),
    Function::new("base64gunzip", &[Str], Str, Body::Opaque).since(Since::opentofu(1, 7)),
    Function::new("base64gzip", &[Str], Str, Body::Opaque),
    Function::fold("csvdecode", &[Str], Any, csvdecode),
    Function::fold("textdecodebase64", &[Str, Str], Str, textdecodebase64)
        .since(Since::both(0, 14)),
    Function::fold("textencodebase64", &[Str, Str], Str, textencodebase64)
        .since(Since::both(0, 14)),
    Function::fold("urldecode", &[Str], Str, urldecode).since(Since::opentofu(1, 7)),
    Function::fold("urlencode", &[Str], Str, |args| {
        Ok(Value::string(utf8_percent_encode(args.text(0)?, QUERY).to_string().replace("%20", "+")))
    }),
];

pub(super) fn to_base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

pub(super) fn from_base64(text: &str) -> Folded<Vec<u8>> {
    let lenient = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    lenient
        .decode(text.replace(['\r', '\n'], ""))
        .map_err(|_| Rejection::value(0, "it is not Base64"))
}

fn utf8(bytes: Vec<u8>) -> Folded {
    String::from_utf8(bytes)
        .map(Value::string)
        .map_err(|_| Rejection::value(0, "it does not decode to UTF-8 text"))
}

fn urldecode(args: &Args) -> Folded {
    let text = args.text(0)?.replace('+', " ");
    if !text
        .split('%')
        .skip(1)
        .all(|it| it.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2)
    {
        return Err(Rejection::value(0, "it holds a `%` without two hexadecimal digits"));
    }
    percent_decode_str(&text).decode_utf8().map(Value::string).map_err(|_| Rejection::Unmodelled)
}

/// Only where the IANA name means the same to `encoding_rs`, which follows web browsers.
fn encoding(args: &Args) -> Folded<&'static Encoding> {
    let name = args.text(1)?;
    match Encoding::for_label(name.as_bytes()) {
        Some(encoding) if encoding.name().eq_ignore_ascii_case(name) => Ok(encoding),
        // Every registered name that browsers lack has a digit or a hyphen, or starts with "cs".
        None if !name.contains(|it: char| it.is_ascii_digit() || it == '-' || it == '_')
            && name.len() > 2
            && !name.starts_with("cs")
            && name.chars().any(char::is_lowercase) =>
        {
            Err(Rejection::value(1, "it is not the name of an encoding"))
        }
        _ => Err(Rejection::Unmodelled),
    }
}

fn textencodebase64(args: &Args) -> Folded {
    let (text, encoding) = (args.text(0)?, encoding(args)?);
    let bytes: Vec<_> = match encoding.name() {
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => match encoding.encode(text) {
            (bytes, _, false) => bytes.into_owned(),
            _ => return Err(Rejection::value(0, "the encoding lacks one of its characters")),
        },
    };
    Ok(Value::string(to_base64(&bytes)))
}

fn textdecodebase64(args: &Args) -> Folded {
    let bytes = from_base64(args.text(0)?)?;
    let text = encoding(args)?.decode_without_bom_handling_and_without_replacement(&bytes);
    text.map(Value::string).ok_or_else(|| Rejection::value(0, "it is not text in that encoding"))
}

fn csvdecode(args: &Args) -> Folded {
    let mut text = args.text(0)?.replace("\r\n", "\n");
    if text.contains('\r') {
        return Err(Rejection::Unmodelled);
    }
    // Terraform keeps a byte order mark in the first name. The csv crate drops one only at the start.
    if text.starts_with('\u{feff}') {
        text.insert(0, '\n');
    }
    // The csv crate forgives stray quotes, and Terraform does not.
    let pieces: Vec<_> = text.split('"').collect();
    let fits = |(at, between): (usize, &&str)| {
        at % 2 == 1
            || between.is_empty()
            || ((at == 0 || between.starts_with([',', '\n']))
                && (at + 1 == pieces.len() || between.ends_with([',', '\n'])))
    };
    if pieces.len() % 2 == 0 || !pieces.iter().enumerate().all(fits) {
        return Err(Rejection::value(0, "a quote is out of place"));
    }
    let records: Result<Vec<_>, _> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(text.as_bytes())
        .into_records()
        .collect();
    let records =
        records.map_err(|_| Rejection::value(0, "its lines differ in their number of fields"))?;
    let (header, rows) =
        records.split_first().ok_or_else(|| Rejection::value(0, "it has no header line"))?;
    let columns: crate::value::Fields<_> =
        header.iter().map(|name| (name.into(), Type::String)).collect();
    if columns.len() < header.len() {
        return Err(Rejection::value(0, "its header repeats a name"));
    }
    let row = |row: &csv::StringRecord| {
        Value::object(
            header.iter().zip(row).map(|(name, it)| (name.into(), Value::string(it))).collect(),
        )
    };
    Ok(Value::list(Type::Object(columns), rows.iter().map(row)))
}
