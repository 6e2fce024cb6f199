use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::Uuid;

use super::encoding::{from_base64, to_base64};
use super::signature::Param::{Num, Str};
use super::{Args, Body, FileOperation, Folded, Function, Rejection};
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    Function::fold("base64sha256", &[Str], Str, |args| of_text(args, in_base64::<Sha256>)),
    Function::fold("base64sha512", &[Str], Str, |args| of_text(args, in_base64::<Sha512>)),
    Function::fold("md5", &[Str], Str, |args| of_text(args, in_hex::<Md5>)),
    Function::fold("sha1", &[Str], Str, |args| of_text(args, in_hex::<Sha1>)),
    Function::fold("sha256", &[Str], Str, |args| of_text(args, in_hex::<Sha256>)),
    Function::fold("sha512", &[Str], Str, |args| of_text(args, in_hex::<Sha512>)),
    of_file("filebase64", to_base64),
    of_file("filebase64sha256", in_base64::<Sha256>),
    of_file("filebase64sha512", in_base64::<Sha512>),
    of_file("filemd5", in_hex::<Md5>),
    of_file("filesha1", in_hex::<Sha1>),
    of_file("filesha256", in_hex::<Sha256>),
    of_file("filesha512", in_hex::<Sha512>),
    Function::new("bcrypt", &[Str], Str, Body::Impure).optional(Num, 1),
    Function::fold("rsadecrypt", &[Str, Str], Str, rsadecrypt),
    Function::new("uuid", &[], Str, Body::Impure),
    Function::fold("uuidv5", &[Str, Str], Str, uuidv5),
];

fn in_hex<D: Digest>(bytes: &[u8]) -> String {
    hex::encode(D::digest(bytes))
}

fn in_base64<D: Digest>(bytes: &[u8]) -> String {
    to_base64(&D::digest(bytes))
}

fn of_text(args: &Args, digest: fn(&[u8]) -> String) -> Folded {
    Ok(Value::string(digest(args.text(0)?.as_bytes())))
}

const fn of_file(name: &'static str, digest: fn(&[u8]) -> String) -> Function {
    Function::new(name, &[Str], Str, Body::File(FileOperation::Digest(digest)))
}

/// The plain text is a secret by its nature, so it is never worked out.
fn rsadecrypt(args: &Args) -> Folded {
    from_base64(args.text(0)?)?;
    Err(if args.text(1)?.contains("PRIVATE KEY") {
        Rejection::Unmodelled
    } else {
        Rejection::value(1, "it is not a private key")
    })
}

fn uuidv5(args: &Args) -> Folded {
    let namespace = match args.text(0)? {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => other
            .parse()
            .map_err(|_| Rejection::value(0, "it must be a UUID, `dns`, `url`, `oid` or `x500`"))?,
    };
    Ok(Value::string(Uuid::new_v5(&namespace, args.text(1)?.as_bytes()).to_string()))
}
